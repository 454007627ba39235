package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack"
)

// setup returns a stack whose `docmesh models pull` ends with the given status.
func setup(t *testing.T, pullStatus string) *localstack.Stack {
	t.Helper()
	t.Chdir(t.TempDir())
	unset(t, engineVariable)
	unset(t, modelsVariable)
	require.NoError(t, os.WriteFile("docmesh", []byte("#!/bin/sh\nexit "+pullStatus+"\n"), 0o755))
	stack, err := localstack.Open(localstack.Config{Dir: stackDir, Binary: "docmesh"})
	require.NoError(t, err)
	return stack
}

func unset(t *testing.T, variable string) {
	t.Helper()
	t.Setenv(variable, "")
	require.NoError(t, os.Unsetenv(variable))
}

func TestWithoutModelsTesseractIsChosenAndAnnounced(t *testing.T) {
	stack := setup(t, "1")
	var notices strings.Builder
	require.NoError(t, chooseEngine(t.Context(), stack, &notices))
	assert.Contains(t, notices.String(), "OCR uses Tesseract")
	file, err := os.ReadFile(filepath.Join(stackDir, "env"))
	require.NoError(t, err)
	assert.Contains(t, string(file), "DOCMESH_OCR_ENGINE=tesseract\n")
}

func TestTesseractIsDroppedOnceModelsCanBePulled(t *testing.T) {
	stack := setup(t, "0")
	require.NoError(t, stack.SetDefaults(map[string]string{engineVariable: tesseract}))
	require.NoError(t, chooseEngine(t.Context(), stack, io.Discard))
	assert.Empty(t, stack.Defaults())
}

func TestTheUsersEngineIsNeverReplaced(t *testing.T) {
	stack := setup(t, "1")
	t.Setenv(engineVariable, "ppocr")
	assert.ErrorContains(t, chooseEngine(t.Context(), stack, io.Discard), "needs models")
}

func TestModelsFolderIsRememberedUntilEmptied(t *testing.T) {
	stack := setup(t, "1")
	t.Setenv(modelsVariable, "models")
	require.ErrorIs(t, chooseEngine(t.Context(), stack, io.Discard), os.ErrNotExist)

	require.NoError(t, os.Mkdir("models", 0o755))
	require.NoError(t, chooseEngine(t.Context(), stack, io.Discard))
	unset(t, modelsVariable)
	require.NoError(t, chooseEngine(t.Context(), stack, io.Discard))
	absolute, err := filepath.Abs("models")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{modelsVariable: absolute}, stack.Defaults())

	t.Setenv(modelsVariable, "")
	require.NoError(t, chooseEngine(t.Context(), stack, io.Discard))
	assert.NotContains(t, stack.Defaults(), modelsVariable)
}

func TestFilesAsPeopleTypeThem(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	for _, name := range []string{"a.pdf", "b.pdf", "my [1] 合同.docx"} {
		require.NoError(t, os.WriteFile(name, nil, 0o600))
	}
	for files, want := range map[string][]string{
		"my [1] 合同.docx": {"my [1] 合同.docx"},
		"b.pdf a.pdf":    {"b.pdf", "a.pdf"},
		"*.pdf":          {"a.pdf", "b.pdf"},
		"~/a.pdf":        {filepath.Join(home, "a.pdf")},
	} {
		paths, err := expandPaths(files)
		require.NoError(t, err)
		assert.Equal(t, want, paths)
	}
	_, err := expandPaths("a.pdf c.pdf")
	assert.ErrorContains(t, err, "no such file or folder: c.pdf")
	_, err = expandPaths("")
	assert.ErrorContains(t, err, "FILES is empty")
}
