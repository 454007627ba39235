package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/pipetest"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (f *fixture) newToken(name string, scopes ...string) string {
	return must(f.access.CreateToken(f.ctx, &docmeshv1.CreateTokenRequest{Name: name, Scopes: scopes})).GetSecret()
}

func TestEveryCallNeedsATokenWithItsScope(t *testing.T) {
	f := setup(t)
	secrets := map[string]string{"none": "", "wrong": "dm_wrong"}
	for _, scope := range Scopes {
		secrets[scope] = f.newToken(scope, scope)
	}
	allowed := func(method string) (holders []string) {
		for _, holder := range []string{"none", "wrong", ScopeRead, ScopeSubmit, ScopeAdmin} {
			err := f.conn.Invoke(f.as(secrets[holder]), method, &emptypb.Empty{}, &emptypb.Empty{})
			if code := status.Code(err); code != codes.Unauthenticated && code != codes.PermissionDenied {
				holders = append(holders, holder)
			}
		}
		return holders
	}
	for _, service := range []grpc.ServiceDesc{docmeshv1.TaskService_ServiceDesc, docmeshv1.DeadLetterService_ServiceDesc, docmeshv1.AccessService_ServiceDesc} {
		for _, name := range append(each(service.Methods, func(m grpc.MethodDesc) string { return m.MethodName }),
			each(service.Streams, func(s grpc.StreamDesc) string { return s.StreamName })...) {
			want := []string{ScopeAdmin}
			switch {
			case strings.Contains(service.ServiceName, "Access"):
			case regexp.MustCompile(`^(Upload|Submit|Find)`).MatchString(name):
				want = []string{ScopeSubmit, ScopeAdmin}
			case regexp.MustCompile(`^(Get|List|Count|Wa)`).MatchString(name):
				want = []string{ScopeRead, ScopeAdmin}
			}
			assert.Equal(t, want, allowed("/"+service.ServiceName+"/"+name), name)
		}
	}

	paths := f.http("GET", "/v1/openapi.json", "", "Authorization", "").json["paths"].(map[string]any)
	require.Greater(t, len(paths), 20)
	for path, methods := range paths {
		for method := range methods.(map[string]any) {
			got := f.http(strings.ToUpper(method), regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "1"), "", "Authorization", "")
			assert.Equal(t, []any{http.StatusUnauthorized, "no_token"}, []any{got.code, got.reason()}, method+" "+path)
		}
	}
	assert.Equal(t, http.StatusForbidden, f.http("POST", uploadPath, "file", "Authorization", "bearer "+secrets[ScopeRead]).code)
	assert.Equal(t, http.StatusForbidden, f.http("GET", "/v1/tasks/a/file", "", "Authorization", "Bearer "+secrets[ScopeSubmit]).code)

	for holder, want := range map[string]codes.Code{"none": codes.Unauthenticated, ScopeSubmit: codes.OK} {
		stream := must(reflectionv1.NewServerReflectionClient(f.conn).ServerReflectionInfo(f.as(secrets[holder])))
		_ = stream.Send(&reflectionv1.ServerReflectionRequest{MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{}})
		services, err := stream.Recv()
		assert.Equal(t, want, status.Code(err))
		assert.Equal(t, err == nil, strings.Contains(services.String(), "docmesh.v1.TaskService"))
	}
	for _, scope := range Scopes {
		assert.Equal(t, 1, f.count("docmesh_token t WHERE hash = sha256('"+secrets[scope]+"') AND strpos(t::text, '"+secrets[scope]+"') = 0"))
		assert.NotContains(t, f.log.String(), secrets[scope])
	}
	assert.NotContains(t, f.log.String(), bootstrapSecret)
}

func TestARevokedTokenStopsWorkingEverywhereAndActionsAreOnRecord(t *testing.T) {
	f := setup(t)
	other := f.replica()
	f.register(&docmeshv1.Task{TaskId: "a"}, &docmeshv1.Task{TaskId: "b"})
	ada := f.as(f.newToken("ada", ScopeAdmin))
	must(f.tasks.CancelTasks(ada, &docmeshv1.CancelTasksRequest{TaskId: "a"}))
	must(f.tasks.DeleteTasks(ada, &docmeshv1.DeleteTasksRequest{TaskId: "a", DryRun: true}))
	assert.Contains(t, f.timeline("a"), "cancel by ada")
	assertRefused(t, second(f.access.CreateToken(ada, &docmeshv1.CreateTokenRequest{Name: "ada", Scopes: Scopes})), codes.AlreadyExists, fault.Conflict)
	watch := must(other.tasks.WatchTask(ada, &docmeshv1.WatchTaskRequest{TaskId: "b"}))
	must(watch.Recv())

	must(f.access.RevokeToken(f.ctx, &docmeshv1.RevokeTokenRequest{Name: "ada"}))
	assertRefused(t, second(f.tasks.ListTasks(ada, &docmeshv1.ListTasksRequest{})), codes.Unauthenticated, "revoked_token")
	assertRefused(t, second(watch.Recv()), codes.Unauthenticated, "revoked_token")

	actions := must(f.access.ListActions(f.ctx, &docmeshv1.ListActionsRequest{})).GetActions()
	assert.Equal(t, []string{"bootstrap RevokeToken OK", "ada CreateToken AlreadyExists", "ada CancelTasks OK", "bootstrap CreateToken OK"},
		each(actions, func(a *docmeshv1.Action) string {
			return fmt.Sprint(a.GetToken(), " ", a.GetMethod(), " ", a.GetOutcome())
		}))
	assert.JSONEq(t, `{"taskId": "a"}`, actions[2].GetRequest())

	again := must(f.access.CreateToken(f.ctx, &docmeshv1.CreateTokenRequest{Name: "ada", Scopes: Scopes, ExpiresAt: timestamppb.New(time.Now().Add(time.Hour))}))
	f.db.Exec(t, `UPDATE docmesh_token SET expires_at = now() - interval '1 minute' WHERE expires_at IS NOT NULL`)
	pipetest.Await(t, "the token has expired", func() bool {
		return Reason(second(f.tasks.ListTasks(f.as(again.GetSecret()), &docmeshv1.ListTasksRequest{}))) == "expired_token"
	})
	require.NoError(t, f.db.Store.ExpireAudit(t.Context(), time.Hour))
	assert.Equal(t, 7, f.count("docmesh_action")+f.count("docmesh_token"))
	require.NoError(t, f.db.Store.ExpireAudit(t.Context(), time.Microsecond))
	assert.Zero(t, f.count("docmesh_action")+f.count("docmesh_token"))
}

func TestEachTokenHasARateOfItsOwn(t *testing.T) {
	f := setup(t, func(f *fixture) { f.config.Rate = 0.0001 })
	secret := f.newToken("erp", ScopeRead)
	limited := f.http("GET", "/v1/tasks", "")
	assert.Equal(t, []any{http.StatusTooManyRequests, "rate_limited", "1"}, []any{limited.code, limited.reason(), limited.header.Get("Retry-After")})
	assert.Equal(t, http.StatusOK, f.http("GET", "/v1/tasks", "", "Authorization", "Bearer "+secret).code)
	assert.Equal(t, http.StatusOK, f.http("GET", "/readyz", "").code)
}

// writeCertificate writes a self-signed certificate for loopback, and returns a client's settings that trust only it.
func writeCertificate(t *testing.T, config Config, serial int64) *tls.Config {
	t.Helper()
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	for path, block := range map[string]*pem.Block{
		config.TLSCert: {Type: "CERTIFICATE", Bytes: certificate}, config.TLSKey: {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))},
	} {
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(serial, 0)))
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(must(x509.ParseCertificate(certificate)))
	return trust
}

func TestTLSServesBothProtocolsAndTakesARenewedCertificate(t *testing.T) {
	var trust *tls.Config
	f := setup(t, func(f *fixture) {
		dir := t.TempDir()
		f.config.TLSCert, f.config.TLSKey = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
		trust = writeCertificate(t, f.config, 1)
	})
	conn := must(grpc.NewClient("passthrough:///"+f.address, grpc.WithTransportCredentials(credentials.NewTLS(trust))))
	defer conn.Close()
	require.NoError(t, second(docmeshv1.NewTaskServiceClient(conn).ListTasks(f.ctx, &docmeshv1.ListTasksRequest{})))
	assert.Equal(t, http.StatusBadRequest, f.http("GET", "/v1/tasks", "").code, "nothing is served in the clear")

	renewed := writeCertificate(t, f.config, 2)
	for _, breakKey := range []bool{false, true} {
		if breakKey {
			require.NoError(t, os.WriteFile(f.config.TLSKey, []byte("half written"), 0o600))
		}
		client := http.Client{Transport: &http.Transport{TLSClientConfig: renewed, DisableKeepAlives: true}}
		response, err := client.Get("https://" + f.address + "/healthz")
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	assert.ErrorContains(t, Run(t.Context(), Config{TLSCert: f.config.TLSCert}, Deps{}), "go together")
}
