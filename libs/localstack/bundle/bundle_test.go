package bundle

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func TestUnknownPartIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	prefix := filepath.Join(t.TempDir(), "prefix")
	assert.ErrorContains(t, Bundle{Prefix: prefix}.Add(t.Context(), "program", "orc"), "choose among program, ")
	assert.NoDirExists(t, prefix)
}

func TestDependenciesAreFollowedAndNoneMayBeMissing(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "lib"), 0o755))
	for _, library := range [][]string{{"libunused.so"}, {"libdeep.so"}, {"libmiddle.so", "-ldeep"}, {"libtop.so", "-lmiddle"}} {
		compile := exec.Command("cc", append([]string{"-shared", "-xc", os.DevNull, "-L.", "-Wl,--no-as-needed", "-o"}, library...)...)
		compile.Dir = filepath.Join(dir, "lib")
		require.NoError(t, install.Run(compile))
	}
	write(t, dir, "share/data", "x")
	files, err := withDependencies(dir, []string{"lib/libtop.*", "share/*"})
	require.NoError(t, err)
	assert.Equal(t, []string{"lib/libdeep.so", "lib/libmiddle.so", "lib/libtop.so", "share/data"}, files)

	require.NoError(t, os.Remove(filepath.Join(dir, "lib/libdeep.so")))
	_, err = withDependencies(dir, []string{"lib/libtop.*"})
	assert.ErrorContains(t, err, "lib/libmiddle.so needs libdeep.so")
}

func TestALibraryUnderTheGPLIsNotShipped(t *testing.T) {
	for licence, refused := range map[string]bool{
		"GPL-2.0-or-later": true, "MIT AND AGPL-3.0-only": true, "GPL-3.0-only": true, gccRuntime: false, "LGPL-2.1-only": false, "MIT": false,
	} {
		dir := t.TempDir()
		record, err := json.Marshal(condaRecord{Name: "lzo", License: licence, Files: []string{"lib/liblzo2.so.2"}, Extracted: dir})
		require.NoError(t, err)
		write(t, dir, "conda-meta/lzo.json", string(record))
		write(t, dir, "info/licenses/COPYING", "terms")

		_, err = worksOf(install.Package{}, dir, []string{"lib/liblzo2.so.2"})
		assert.Equal(t, refused, err != nil, "%s: %v", licence, err)
		works, err := worksOf(install.Package{}, dir, []string{"lib/another.so"})
		assert.NoError(t, err, "what is not shipped does not count")
		assert.Empty(t, works)
	}
}

func TestAModuleNeedsALicenceThatAllowsLinking(t *testing.T) {
	for text, complaint := range map[string]string{
		"":                                  "has no licence file",
		"GNU AFFERO GENERAL PUBLIC LICENSE": "may not be linked",
		"under the terms of the GNU Lesser\nGeneral Public License":             "may not be linked",
		`"Secondary License" means the GNU General Public License, Version 2.0`: "",
	} {
		dir := t.TempDir()
		write(t, dir, "vendored/code/code.go", "package code")
		if text != "" {
			write(t, dir, "vendored/COPYING", text)
		}
		works := map[string]*work{}
		err := addPackage(works, goPackage{Dir: filepath.Join(dir, "vendored/code"), Module: &goModule{Path: "example", Version: "v1", Dir: dir}})
		if err == nil {
			err = Bundle{Prefix: t.TempDir()}.writeLicences("program", []*work{works["example v1"]})
		}
		if complaint == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, complaint)
		}
	}
}

func TestARunningProgramCanBeReplaced(t *testing.T) {
	sleep, err := exec.LookPath("sleep")
	require.NoError(t, err)
	target := filepath.Join(t.TempDir(), "bin", "sleep")
	require.NoError(t, copyFile(sleep, target))
	running := exec.Command(target, "60")
	require.NoError(t, running.Start())
	t.Cleanup(func() { _, _ = running.Process.Kill(), running.Wait() })

	assert.NoError(t, copyFile(sleep, target))
	assert.ErrorContains(t, copyFile(target, target), "outside the checkout")
	assert.FileExists(t, target)
}
