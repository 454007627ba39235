package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/services/cli"
)

func TestSearchFromTheCommandLine(t *testing.T) {
	p := setup(t)
	p.settings.Gateway.Listen, p.settings.Token = pipetest.FreeAddress(t), pipetest.Name()+pipetest.Name()
	config := filepath.Join(t.TempDir(), "docmesh.yaml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "{url: 'http://%s', token: %s}", p.settings.Gateway.Listen, p.settings.Token), 0o600))
	run := func(args ...string) string {
		var output strings.Builder
		cli.Run(t.Context(), append([]string{"--config", config}, args...), &output, &output)
		return output.String()
	}

	// Documents end while the index cannot be written, and are found once it can.
	broken, err := p.db.SQL.Begin(t.Context())
	require.NoError(t, err)
	_, err = broken.Exec(t.Context(), `LOCK docmesh_search IN SHARE MODE`)
	require.NoError(t, err)
	p.start(append([]string{"gateway"}, textStages...)...)
	p.submit("zh", []byte("😀第八条 违约\n责任：<b>late payments</b>"), task{"fileName": "合同\u202e.txt", "batchId": "may"})
	p.submit("en", []byte("Payment is never late."), task{"fileName": "note.txt"})
	assert.Equal(t, map[string]string{"zh": "SUCCESS", "en": "SUCCESS"}, p.endings(2))
	pipetest.Await(t, "the gateway answers", func() bool { return !strings.Contains(run("search", "late"), "docmesh:") })
	assert.Equal(t, "Nothing matches.\nSome pages are not in the index yet.\n", run("search", "late"))
	require.NoError(t, broken.Rollback(t.Context()))
	p.awaitCount("docmesh_search", 2)

	assert.Equal(t, "合同\ufffd.txt, page 1  (zh)\n  😀第八条 [违约 责任]：<b>[late] payments</b>\n\n", run("search", "违约责任", "late"))
	assert.Regexp(t, `(?s)\(zh\).*\(en\)`, run("search", "late", "payment"))
	assert.NotContains(t, run("search", "late", "--batch", "may", "--status", "success", "--since", "1h"), "(en)")
	assert.Contains(t, run("search", "late", "--limit", "1"), "Showing the first 1")
	assert.Contains(t, run("search", "%"), "nothing to search for")
	assert.Contains(t, run("search", "late", "--status", "done"), "want one of")

	var hit struct{ Matches []struct{ Start, End int } }
	require.NoError(t, json.Unmarshal([]byte(run("search", "--json", "八")), &hit))
	assert.Equal(t, []struct{ Start, End int }{{2, 3}}, hit.Matches)
}
