// Package console serves the web console: static files that hold no data, and call the public API with the user's token.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed site
var site embed.FS

const prefix = "/console/"

// policy allows the console's own files and nothing inline. With no Trusted Types policy to be had,
// the browser also refuses every way of turning a string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Mount adds the console to routes, and sends visitors of the root to it.
func Mount(routes *http.ServeMux) {
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		// A relative address also holds behind a proxy that adds a prefix; http.Redirect would make it absolute.
		w.Header().Set("Location", "."+prefix)
		w.WriteHeader(http.StatusFound)
	})
	routes.HandleFunc("GET "+prefix, serveFile)
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, prefix)
	if name == "" {
		name = "index.html"
	}
	content, err := site.ReadFile(path.Join("site", name))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	// Browsers ask each time, so that an upgrade never leaves them with modules of two versions.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
