package pipetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Identity is a certificate and its key, as PEM texts and as files.
type Identity struct {
	Cert, Key         string
	CertFile, KeyFile string

	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority makes a certificate authority that nothing trusts yet.
func NewAuthority(tb testing.TB) Identity {
	tb.Helper()
	return Identity{}.sign(tb, &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign})
}

// Issue makes a certificate for a client, or for a server at 127.0.0.1 under no other name.
func (authority Identity) Issue(tb testing.TB) Identity {
	tb.Helper()
	return authority.sign(tb, &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	})
}

// sign makes a certificate that signs itself if the authority is the zero Identity.
func (authority Identity) sign(tb testing.TB, template *x509.Certificate) Identity {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	template.Subject = pkix.Name{CommonName: Name()}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	if authority.key == nil {
		authority.certificate, authority.key = template, key
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, authority.certificate, key.Public(), authority.key)
	require.NoError(tb, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(tb, err)

	made, dir := Identity{key: key}, tb.TempDir()
	made.certificate, err = x509.ParseCertificate(signed)
	require.NoError(tb, err)
	save := func(name, kind string, content []byte) (text, path string) {
		encoded, path := pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), filepath.Join(dir, name)
		require.NoError(tb, os.WriteFile(path, encoded, 0o600))
		return string(encoded), path
	}
	made.Cert, made.CertFile = save("cert.pem", "CERTIFICATE", signed)
	made.Key, made.KeyFile = save("key.pem", "PRIVATE KEY", private)
	return made
}
