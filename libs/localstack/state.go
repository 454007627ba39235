package localstack

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	mathrand "math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

const (
	loopback = "127.0.0.1"
	// Ports come from below the range that Linux gives outgoing connections,
	// so that none is lost to a client while its server is down.
	firstPort, portCount = 20000, 12000
)

// state is what a stack keeps between runs.
type state struct {
	Secrets secrets `json:"secrets"`
	// Ports is keyed by a process's name for its main port, and by name/role for the others.
	Ports map[string]int `json:"ports"`
	// Defaults are settings that the services and the command line share.
	Defaults map[string]string `json:"defaults"`
}

// secrets never change once made.
type secrets struct {
	Kafka     string `json:"kafka"`
	Postgres  string `json:"postgres"`
	Redis     string `json:"redis"`
	AccessKey string `json:"accessKey"`
	SecretKey string `json:"secretKey"`
	S3Signing string `json:"s3Signing"`
	Token     string `json:"token"`
}

func (s *Stack) load() error {
	content, err := os.ReadFile(s.path("state.json"))
	if errors.Is(err, fs.ErrNotExist) {
		s.state = state{Ports: map[string]int{}, Secrets: secrets{
			Kafka: rand.Text(), Postgres: rand.Text(), Redis: rand.Text(), AccessKey: rand.Text(),
			SecretKey: rand.Text(), S3Signing: rand.Text(), Token: rand.Text() + rand.Text(),
		}}
		return s.claimPorts(slices.Concat(Servers, Services)...)
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, &s.state); err != nil || s.state.Ports == nil {
		return fmt.Errorf("%s is damaged: restore it, or delete %s to start without its data", s.path("state.json"), s.config.Dir)
	}
	return nil
}

// save writes the state and the env file. The caller holds mu.
func (s *Stack) save() error {
	content, err := json.MarshalIndent(s.state, "", "  ")
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(s.path("state.json"), content, 0o600); err != nil {
		return err
	}
	lines := slices.Concat(s.state.env(), pairs(s.state.Defaults))
	return renameio.WriteFile(s.path("env"), []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}

// portKeys lists the ports that a process listens on.
func portKeys(name Name) []string {
	keys := []string{string(name)}
	for _, role := range map[Name][]string{
		Kafka:   {"controller"},
		S3:      {"grpc", "master", "master-grpc", "volume", "volume-grpc", "filer", "filer-grpc"},
		Gateway: {"admin"},
	}[name] {
		keys = append(keys, string(name)+"/"+role)
	}
	return keys
}

// claimPorts makes sure that processes which are not running have free ports.
func (s *Stack) claimPorts(names ...Name) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		for _, key := range slices.Concat(portKeys(name), s.tlsPortKeys(name)) {
			old := s.state.Ports[key]
			if old != 0 && isFree(old) {
				continue
			}
			port, err := freePort(slices.Collect(maps.Values(s.state.Ports)))
			if err != nil {
				return err
			}
			s.state.Ports[key] = port
			if old != 0 {
				fmt.Fprintf(s.config.Progress, "Port %d is taken, so %s moves to %d\n", old, key, port)
			}
		}
	}
	return s.save()
}

func freePort(reserved []int) (int, error) {
	for _, offset := range mathrand.Perm(portCount) {
		if port := firstPort + offset; !slices.Contains(reserved, port) && isFree(port) {
			return port, nil
		}
	}
	return 0, fmt.Errorf("cannot listen on any port of %s from %d to %d", loopback, firstPort, firstPort+portCount-1)
}

func isFree(port int) bool {
	// A fork in another goroutine would hold our socket open until its exec, past the Close.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	listener, err := net.Listen("tcp", address(port))
	return err == nil && listener.Close() == nil
}

func address(port int) string {
	return net.JoinHostPort(loopback, strconv.Itoa(port))
}

func (s *Stack) port(key string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.Ports[key]
}

// Address is the host:port of a server, of the gateway's API, or of another service's health and metrics.
func (s *Stack) Address(name Name) string {
	return address(s.port(string(name)))
}
