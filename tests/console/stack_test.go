// Package console tests the web console in headless Chromium, against the whole pipeline on real servers.
package console

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/services/settings"
)

func TestMain(m *testing.M) {
	reader.ServeIfWorker()
	os.Exit(m.Run())
}

// stack is a private pipeline, and the address of one of its gateways.
type stack struct {
	settings settings.Settings
	objects  pipetest.Objects
	url      string
}

func newStack(t *testing.T) stack {
	t.Helper()
	s, objects := settings.Default(), pipetest.S3(t)
	s.Kafka, s.Postgres, s.Redis, s.S3 = pipetest.Kafka(t).Config(), pipetest.Postgres(t).Config, pipetest.Redis(t), objects.Config
	s.Token, s.Log.Level = rand.Text()+rand.Text(), "error"
	s.Consumer.CommitInterval, s.Retry.Delays = 100*time.Millisecond, []time.Duration{time.Millisecond}
	s.RetryScheduler.SendInterval, s.Probe.Timeout = 200*time.Millisecond, pipetest.Patience
	s.Gateway.UploadPrefix, s.Gateway.Timeout = "uploads/"+pipetest.Name()+"/", pipetest.Patience
	s.OCR.Engine.ModelsDir = ocrtest.ModelsDir()
	s.Reader.OCR, s.Reader.Workers = s.OCR.Engine, 1
	return stack{settings: s, objects: objects}
}

// start runs services until the test ends.
func (s stack) start(t *testing.T, names ...string) {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, serve.Run(ctx, s.settings, names...)) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

// withGateway starts a gateway, and returns the stack as seen through it.
func (s stack) withGateway(t *testing.T) stack {
	t.Helper()
	s.settings.Gateway.Listen = pipetest.FreeAddress(t)
	s.url = "http://" + s.settings.Gateway.Listen
	s.start(t, "gateway")
	pipetest.Await(t, "the gateway is ready", func() bool {
		status, _, _ := s.request(t, http.MethodGet, "/readyz", nil)
		return status == http.StatusOK
	})
	return s
}

func (s stack) request(t *testing.T, method, path string, body []byte) (status int, answer []byte, err error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.url+path, bytes.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+s.settings.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// answer holds what the tests read from the API's JSON.
type answer struct{ TaskID, Status, Text, Secret, Message string }

func (s stack) call(t *testing.T, wantStatus int, method, path string, body []byte) (decoded answer) {
	t.Helper()
	status, text, err := s.request(t, method, path, body)
	require.NoError(t, err)
	require.Equal(t, wantStatus, status, "%s", text)
	require.NoError(t, json.Unmarshal(text, &decoded))
	return decoded
}

// read sends a file through the pipeline, and returns its result.
func (s stack) read(t *testing.T, name string, file []byte) answer {
	t.Helper()
	id := s.call(t, http.StatusOK, http.MethodPost, "/v1/documents?fileName="+name, file).TaskID
	return s.call(t, http.StatusOK, http.MethodGet, "/v1/tasks/"+id+"/result?wait=120s", nil)
}

func samplePath(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", "samples", name))
	require.NoError(t, err)
	return path
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(samplePath(t, name))
	require.NoError(t, err)
	return data
}
