package secure_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/secure"
)

// isolateAWS hides the machine's own AWS settings, and points every service that hands out credentials at
// a stand-in on loopback. It returns the stand-in's URL, and its count of calls for instance metadata.
func isolateAWS(t *testing.T) (url string, metadataCalls *atomic.Int32) {
	t.Helper()
	const issued = `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "s", "Token": "t", "Expiration": "2999-01-01T00:00:00Z"}`
	metadataCalls = new(atomic.Int32)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/latest/") {
			metadataCalls.Add(1)
		}
		switch r.URL.Path {
		case "/container":
			fmt.Fprintf(w, issued, "CONTAINER")
		case "/latest/meta-data/iam/security-credentials/role":
			fmt.Fprintf(w, issued, "INSTANCE")
		case "/":
			fmt.Fprint(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
				<AccessKeyId>WEB</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
				<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`)
		default:
			w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
			fmt.Fprint(w, "role")
		}
	}))
	t.Cleanup(issuer.Close)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", issuer.URL)
	// The chain is built before the SDK reads the general AWS_ENDPOINT_URL, so STS needs its own.
	t.Setenv("AWS_ENDPOINT_URL_STS", issuer.URL)
	// Should the SDK ever ignore one of these, only the names in /etc/hosts resolve.
	resolver := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = resolver })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("tests stay on loopback")
	}}
	return issuer.URL, metadataCalls
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// signer returns the Authorization header with which docmesh probes a store that wants a client certificate.
func signer(t *testing.T, instanceMetadata bool) (string, error) {
	t.Helper()
	authority := pipetest.NewAuthority(t)
	own := authority.Issue(t)
	config := blob.DefaultConfig()
	config.Bucket, config.InstanceMetadata = "b", instanceMetadata
	config.TLS = secure.TLS{CA: authority.CertFile, Cert: own.CertFile, Key: own.KeyFile}
	trust, err := config.TLS.Client("s3")
	require.NoError(t, err)
	pair, err := trust.GetClientCertificate(nil)
	require.NoError(t, err)

	var seen atomic.Pointer[string]
	store := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.Store(new(r.Header.Get("Authorization"))) }))
	store.TLS = &tls.Config{Certificates: []tls.Certificate{*pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trust.RootCAs}
	store.StartTLS()
	defer store.Close()
	config.Endpoint = store.URL
	bucket, err := blob.Open(t.Context(), config)
	require.NoError(t, err)
	if err := bucket.Probe(t.Context()); err != nil {
		return "", err
	}
	return *seen.Load(), nil
}

func TestTheAWSCredentialChain(t *testing.T) {
	for key, variables := range map[string]func(issuer string) map[string]string{
		"ENVIRONMENT": func(string) map[string]string {
			return map[string]string{"AWS_ACCESS_KEY_ID": "ENVIRONMENT", "AWS_SECRET_ACCESS_KEY": "s"}
		},
		"PROFILE": func(string) map[string]string {
			return map[string]string{"AWS_PROFILE": "p", "AWS_SHARED_CREDENTIALS_FILE": file(t, "[p]\naws_access_key_id=PROFILE\naws_secret_access_key=s\n")}
		},
		"WEB": func(string) map[string]string {
			return map[string]string{"AWS_WEB_IDENTITY_TOKEN_FILE": file(t, "jwt"), "AWS_ROLE_ARN": "arn:aws:iam::123456789012:role/r"}
		},
		"CONTAINER": func(issuer string) map[string]string {
			return map[string]string{"AWS_CONTAINER_CREDENTIALS_FULL_URI": issuer + "/container"}
		},
	} {
		t.Run(key, func(t *testing.T) {
			issuer, metadataCalls := isolateAWS(t)
			for name, value := range variables(issuer) {
				t.Setenv(name, value)
			}
			header, err := signer(t, false)
			require.NoError(t, err)
			assert.Contains(t, header, "Credential="+key+"/")
			assert.Zero(t, metadataCalls.Load())
		})
	}
}

func TestInstanceMetadataIsAskedOnlyIfTheSettingSaysSo(t *testing.T) {
	_, metadataCalls := isolateAWS(t)
	_, err := signer(t, false)
	require.ErrorContains(t, err, "there are no AWS credentials")
	assert.Zero(t, metadataCalls.Load())

	header, err := signer(t, true)
	require.NoError(t, err)
	assert.Contains(t, header, "Credential=INSTANCE/")
}

func TestWhatACredentialProcessPrintsStaysOutOfErrors(t *testing.T) {
	isolateAWS(t)
	t.Setenv("AWS_CONFIG_FILE", file(t, "[default]\ncredential_process = echo "+wrongPassword+"\n"))
	_, err := signer(t, false)
	require.ErrorContains(t, err, "credential_process")
	assert.NotContains(t, err.Error(), wrongPassword)
}
