package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// BrowserVariable names a Chromium or Chrome for the console's test.
const BrowserVariable = "DOCMESH_TEST_CHROMIUM"

// debianChromium is Debian's build with the libraries that this machine lacks, unpacked without root.
// conda-forge has no Chromium, and Debian serves only its present version.
var debianChromium = Package{Name: "chromium", Pins: []string{"chromium-headless-shell"}, Fill: unpackChromium}

// Browser returns the path of a Chromium: the one named, one on PATH, or else one in the cache.
func (c Cache) Browser(ctx context.Context) (string, error) {
	if named := os.Getenv(BrowserVariable); named != "" {
		return exec.LookPath(named)
	}
	for _, name := range []string{"chromium", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	dir, err := c.Ensure(ctx, debianChromium)
	if err != nil {
		return "", fmt.Errorf("the console's test needs a browser, which is fetched only on Debian: install chromium, or set %s: %w", BrowserVariable, err)
	}
	return filepath.Join(dir, "chromium"), nil
}

const launcher = `#!/bin/sh
here=$(dirname "$0")
for folder in "$here"/usr/lib/*-linux-gnu "$here"/usr/lib/*-linux-gnu/pulseaudio "$here"/lib/*-linux-gnu; do
	libraries="$folder${libraries:+:$libraries}"
done
LD_LIBRARY_PATH="$libraries" FONTCONFIG_FILE="$here/fonts.conf" exec "$here/usr/lib/chromium/chromium-headless-shell" "$@"
`

func unpackChromium(ctx context.Context, cache Cache, dir string) error {
	font, err := cache.Ensure(ctx, cjkFont)
	if err != nil {
		return err
	}
	if err := unpackDebian(ctx, dir, "chromium-headless-shell", "chromium-common"); err != nil {
		return err
	}
	fonts := fmt.Sprintf("<fontconfig><dir>%s/fonts</dir><cachedir>%s/font-cache</cachedir></fontconfig>\n", font, dir)
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "fonts.conf"), []byte(fonts), 0o644),
		os.WriteFile(filepath.Join(dir, "chromium"), []byte(launcher), 0o755))
}
