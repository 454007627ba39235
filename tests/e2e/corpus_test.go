//go:build corpus

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/services/serve"
)

// score runs the judge that DOCMESH_SCORE names on the corpus in DOCMESH_CORPUS, and returns its lines.
func score(t *testing.T, input string, args ...string) []string {
	t.Helper()
	judge := exec.CommandContext(t.Context(), os.Getenv("DOCMESH_SCORE"), append([]string{os.Getenv("DOCMESH_CORPUS")}, args...)...)
	judge.Stdin, judge.Stderr = strings.NewReader(input), os.Stderr
	output, err := judge.Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestTheCorpusIsReadRight(t *testing.T) {
	docmesh := setup(t).startWithGateway(serve.Names...)
	submit := func(wantStatus int, bizType string, folders ...string) string {
		files := score(t, "", append(folders, "--list")...)
		return docmesh(wantStatus, append([]string{"submit", "--wait", "--json", "--biz-type", bizType}, files...)...)
	}
	report := score(t, submit(0, "invoice", "invoices")+submit(0, "", "digital", "scans", "office")+submit(1, "", "refused"))
	t.Log(strings.Join(report, "\n"))

	var figures map[string]float64
	require.NoError(t, json.Unmarshal([]byte(report[len(report)-1]), &figures))
	for name, least := range map[string]float64{
		"read": 1, "refused": 1, "deleted_left_out": 1, "routed": 0.98, "phrases_text": 0.99, "phrases_ocr": 0.92,
		"ocr_f1_zh": 0.98, "ocr_f1_en": 0.91, "order_f1": 0.92, "fields_right": 0.92,
	} {
		assert.GreaterOrEqual(t, figures[name], least, name)
	}
	require.Contains(t, figures, "fields_wrong")
	assert.LessOrEqual(t, figures["fields_wrong"], 0.02)
}
