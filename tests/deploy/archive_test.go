package deploy

import (
	"debug/buildinfo"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/tests/harness"
)

// unpackArchive makes the archive, and returns the folder that it unpacks to.
func unpackArchive(t *testing.T) string {
	t.Helper()
	dist, target := t.TempDir(), filepath.Join(t.TempDir(), "with a space")
	archive := strings.TrimSpace(output(t, makeCommand("make -s dist COMPRESS='gzip -1' DIST="+dist)))
	check := exec.Command("sha256sum", "--check", archive+".sha256")
	check.Dir = dist
	output(t, check)
	require.NoError(t, os.Mkdir(target, 0o755))
	output(t, exec.Command("tar", "-C", target, "-xzf", archive))
	return filepath.Join(target, strings.TrimSuffix(filepath.Base(archive), ".tar.gz"))
}

func TestArchive(t *testing.T) {
	t.Parallel()
	prefix := unpackArchive(t)
	docmesh := process{program: filepath.Join(prefix, "bin", "docmesh"), env: map[string]string{"DOCMESH_MODELS_DIR": ocrtest.ModelsDir()}}

	t.Run("has the chart's version", func(t *testing.T) {
		version := strings.Fields(output(t, docmesh.with(nil, "--version").command(t)))[2]
		assert.Contains(t, filepath.Base(prefix), "-"+version+"-")
		assert.Contains(t, read(t, repository, chart, "Chart.yaml"), "appVersion: "+version+"\n")
	})

	for engine, env := range map[string]map[string]string{
		"the default runtime": nil,
		"ONNX Runtime":        {"DOCMESH_OCR_RUNTIME": "onnxruntime"},
		"Tesseract":           {"DOCMESH_OCR_ENGINE": "tesseract", "DOCMESH_MODELS_DIR": ""},
	} {
		t.Run("reads a scan with "+engine, func(t *testing.T) {
			t.Parallel()
			// Through a link, as from a folder on PATH.
			linked := docmesh.with(env, "extract", "--json", inRepository(t, "samples/scan-en.png"))
			linked.program = filepath.Join(t.TempDir(), "docmesh")
			require.NoError(t, os.Symlink(docmesh.program, linked.program))
			assert.Contains(t, decode[result](t, output(t, linked.command(t))).Text, "annual stocktaking")
		})
	}

	t.Run("serves against the user's own servers", func(t *testing.T) {
		t.Parallel()
		const token = "a-token-for-the-archive"
		env := ownServers(t)
		env["DOCMESH_TOKEN"] = token
		all := docmesh.with(env, "serve", "all")
		all.probes = []string{"/readyz"}
		checkPipeline(t, token, docmesh.with(env, "migrate"), all)
	})

	t.Run("holds no model, and takes only the C library from the machine", func(t *testing.T) {
		t.Parallel()
		resolved := regexp.MustCompile(`(\S+) => (.*?)(?: \(0x|\n)`)
		require.NoError(t, filepath.WalkDir(prefix, func(path string, entry fs.DirEntry, err error) error {
			assert.NotEqual(t, ".onnx", filepath.Ext(path))
			if err != nil || !entry.Type().IsRegular() || !regexp.MustCompile(`\.so|^tesseract$|^docmesh$`).MatchString(entry.Name()) {
				return err
			}
			for _, found := range resolved.FindAllStringSubmatch(output(t, bare(t, "ldd", path)), -1) {
				if !strings.HasPrefix(found[2], prefix) {
					assert.Regexp(t, `^lib(c|m|dl|rt|pthread|resolv|gcc_s)\.so`, found[1], "%s takes it from %s", path, found[2])
				}
			}
			return nil
		}))
	})

	t.Run("holds the licences", func(t *testing.T) {
		licences := func(name string) string { return read(t, prefix, "share/licenses/docmesh", name+".txt") }
		wanted := map[string][]string{
			"program":     {"Go's standard library", "librdkafka_vendor/LICENSES.txt", "-------- OpenSSL", "icu-license.html", "GNU LESSER GENERAL"},
			"pdfium":      {"BUILD_LICENSES/pdfium.txt", "BUILD_LICENSES/freetype.txt"},
			"font":        {"SIL OPEN FONT LICENSE"},
			"onnxruntime": {"Copyright (c) Microsoft", "GCC RUNTIME LIBRARY EXCEPTION"},
			"tesseract":   {"======== leptonica", "======== libiconv"},
		}
		build, err := buildinfo.ReadFile(docmesh.program)
		require.NoError(t, err)
		for _, module := range build.Deps {
			if !strings.HasPrefix(module.Path, "github.com/docmesh/") {
				wanted["program"] = append(wanted["program"], "======== "+module.Path+" "+module.Version)
			}
		}
		crates := regexp.MustCompile(`name = "(.*)"\nversion = "(.*)"\nsource`)
		for _, crate := range crates.FindAllStringSubmatch(read(t, repository, "libs/parsers/charset/chardetng/Cargo.lock"), -1) {
			wanted["program"] = append(wanted["program"], "-------- "+crate[1]+"-"+crate[2]+"/LICENSE")
		}
		for name, phrases := range wanted {
			text := licences(name)
			for _, phrase := range phrases {
				assert.Positive(t, strings.Count(text, phrase), "%s.txt lacks %q", name, phrase)
			}
		}
	})
}

func TestInstallRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	_, err := harness.Output(makeCommand("make -s -o build install PREFIX="))
	assert.ErrorContains(t, err, "name a folder")
}
