package gateway

import (
	"crypto/tls"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// renewingTLS serves the certificate in two files, and reads them again when either has changed.
func renewingTLS(certFile, keyFile string, log zerolog.Logger) (*tls.Config, error) {
	changed := func() (times [2]time.Time) {
		for i, path := range []string{certFile, keyFile} {
			if info, err := os.Stat(path); err == nil {
				times[i] = info.ModTime()
			}
		}
		return times
	}
	var mu sync.Mutex
	seen := changed()
	current, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("settings gateway.tls_cert and gateway.tls_key: %w", err)
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if now := changed(); now != seen {
			seen = now
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err != nil {
				log.Warn().Err(err).Msg("the changed TLS files cannot be used, so the earlier certificate stays")
			} else {
				current = renewed
			}
		}
		return new(current), nil
	}}, nil
}
