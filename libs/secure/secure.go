// Package secure holds what the connections to Kafka, PostgreSQL, Redis and S3 share: TLS settings, and care for passwords.
package secure

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// TLS says how to reach a server over TLS. The server's certificate and name are always checked.
type TLS struct {
	Enabled bool   `yaml:"enabled" doc:"Connect only over TLS, and check the server's certificate. Naming any file here does the same."`
	CA      string `yaml:"ca"      doc:"PEM file with the authorities to trust in place of the system's."`
	Cert    string `yaml:"cert"    doc:"PEM file with a client certificate and its chain, for a server that asks for one."`
	Key     string `yaml:"key"     doc:"PEM file with the client certificate's private key, not encrypted."`
}

// Client returns nil if no setting asks for TLS. Errors name the settings under server, such as "redis".
func (t TLS) Client(server string) (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CA != "" {
		authorities, err := readPEM(server+".tls.ca", t.CA)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("setting %s.tls.ca: %s has no certificate in PEM form", server, t.CA)
		}
	}
	if t.Cert == "" && t.Key == "" {
		return config, nil
	}
	// Each connection reads the files, so a renewed certificate needs no restart.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return t.certificate(server) }
	_, err := t.certificate(server)
	return config, err
}

func (t TLS) certificate(server string) (*tls.Certificate, error) {
	chain, err := readPEM(server+".tls.cert", t.Cert)
	if err != nil {
		return nil, err
	}
	key, err := readPEM(server+".tls.key", t.Key)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("settings %[1]s.tls.cert and %[1]s.tls.key must be a certificate and its unencrypted key: %w", server, err)
	}
	return &pair, nil
}

func readPEM(setting, path string) ([]byte, error) {
	// The system's error would quote a key that was given in place of its file's name.
	if path == "" || strings.Contains(path, "-----BEGIN") {
		return nil, fmt.Errorf("setting %s: want the name of a PEM file", setting)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("setting %s: %w", setting, err)
	}
	return content, nil
}

var (
	options      = regexp.MustCompile(`\?[a-z_]+=.*`)
	pastPassword = regexp.MustCompile(`://.*[/?#].*@`)
)

// SpillsPassword reports whether the password in a URL has an unescaped /, ? or #. A parser may take such a URL,
// with parts of the password for the host, port or database, which errors then quote.
func SpillsPassword(url string) bool {
	return pastPassword.MatchString(options.ReplaceAllString(url, ""))
}
