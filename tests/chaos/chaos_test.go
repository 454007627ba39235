package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAShortRunLosesNothing(t *testing.T) {
	dir, err := os.MkdirTemp("", "docmesh-chaos-") //nolint:usetesting // It must outlive a failure.
	require.NoError(t, err)
	require.NoError(t, survive(t.Context(), dir, short, 1), "the logs and the data are kept in %s", dir)
	require.NoError(t, os.RemoveAll(dir))
}

func TestTheSabotageStillFitsTheStageRuntime(t *testing.T) {
	overlay, err := earlyCommitOverlay(t.Context(), t.TempDir())
	require.NoError(t, err)
	require.FileExists(t, overlay)
}
