package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/sizing"
)

func TestPlanFromAGivenTime(t *testing.T) {
	u := newUser(t)
	assert.Regexp(t, `(?s)│ all +│ 2s +│ 3.33 +│ +8 │ +2 │.*Workers +│ 8, .*Partitions +│ 12 .*33.33 MB/s.*take 4m10s on these replicas, or 8m20s`,
		u.ok("plan", "--rate", "6000", "--time", "2s", "--processors", "4", "--megabytes", "5", "--burst", "1000").out)
	for _, args := range [][]string{
		{"--time", "2s"}, {"--rate", "NaN", "--time", "2s"}, {"--rate", "-1", "--time", "2s"}, {"--rate", "1"}, {"--rate", "1", "--time", "0s"},
		{"--rate", "1", "--time", "2s", "--live"}, {"--rate", "1", "--live", "folder"}, {"--rate", "1", "--time", "2s", "--headroom", "0.5"},
	} {
		assert.Equal(t, exitUsage, u.run(append([]string{"plan"}, args...)...).exit, args)
	}
}

func TestPlanTimesASample(t *testing.T) {
	u := newUser(t)
	u.write("settings.yaml", fmt.Sprintf("ocr: {models_dir: %q}", ocrtest.ModelsDir()))
	scan, err := os.ReadFile("../../samples/scan-en.png")
	require.NoError(t, err)
	u.write("in/scan.png", string(scan))
	u.write("in/a.txt", "A note.")
	u.write("in/b.txt", "Another.")
	empty := u.write("in/empty.pdf", "")

	var plan sizing.Plan
	require.NoError(t, json.Unmarshal([]byte(u.ok("plan", "--rate", "3600", "--json", u.path("in")).out), &plan))
	assert.Equal(t, sizing.Profile{Source: "sample", Documents: 4, Pages: 0.75, OCRPages: 0.25, OCRJobs: 0.25, Bytes: float64(len(scan)+15) / 4}, plan.Profile)
	require.Len(t, plan.Stages, 3)
	for _, stage := range plan.Stages {
		assert.Positive(t, stage.Busy, stage.Stage)
	}
	assert.Contains(t, u.ok("plan", "--rate", "1", "--sample", "1", u.path("in/a.txt"), u.path("in/b.txt")).out, "1 document (sample)")
	assert.Contains(t, u.run("plan", "--rate", "1", empty).notes, "none of the files could be read")
	assert.Contains(t, u.run("plan", "--rate", "1", u.path("nowhere")).notes, "cannot be read")
}
