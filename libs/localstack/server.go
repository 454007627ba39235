package localstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// serverCommand runs a server in its own folder. It inherits no environment,
// so that the user's PG*, AWS_* or JAVA_* variables cannot change it.
func (s *Stack) serverCommand(name Name, path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = s.path(string(name))
	cmd.Env = []string{"HOME=" + cmd.Dir, "LC_ALL=C.UTF-8"}
	return cmd
}

// writeServerFile puts a private file in a server's folder.
func (s *Stack) writeServerFile(name Name, file, content string) error {
	if err := os.MkdirAll(s.path(string(name)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.path(string(name), file), []byte(content), 0o600)
}

// stagingFolder is where a server's data folder is formatted.
const stagingFolder = "data.new"

// formatOnce gives a server its data folder. format fills stagingFolder, which
// is renamed only when whole, so an interrupted first start is simply redone.
func (s *Stack) formatOnce(name Name, format func() error) error {
	data := s.path(string(name), "data")
	if _, err := os.Stat(data); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	staging := filepath.Join(filepath.Dir(data), stagingFolder)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := format(); err != nil {
		return err
	}
	return os.Rename(staging, data)
}

// answers succeeds if the server at address replies to request.
func answers(ctx context.Context, address, request string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := io.WriteString(conn, request); err != nil {
		return err
	}
	_, err = conn.Read(make([]byte, 4096))
	return err
}

// serves succeeds if a GET answers 200 with a body that holds want.
func serves(ctx context.Context, address, path, want string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
		return fmt.Errorf("%s answers %s: %.200s", path, response.Status, body)
	}
	return nil
}
