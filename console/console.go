// Package console serves the web console. Its source is in src; dist is the committed build of it,
// so that Go alone builds the product.
package console

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"

	"github.com/attacca-engine/attacca/internal/route"
)

var (
	//go:embed dist/index.html
	index []byte
	//go:embed all:dist/assets
	bundle embed.FS
)

// noncePlace is what the build leaves in index.html wherever the nonce belongs.
const noncePlace = "CSP_NONCE"

// policy allows nothing from another origin, and no inline script. The nonce is for the style
// elements that the component library and the code editor make.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + noncePlace + "'; img-src 'self' data:; " +
	"media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Before serves the console's pages and files, and leaves every other request to api, untouched.
func Before(api http.Handler) http.Handler {
	pages, files := http.HandlerFunc(servePage), gzhttp.GzipHandler(http.HandlerFunc(serveFile))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler := api
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			_, path := route.CutNamespace(r.URL.Path)
			switch section, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); section {
			case "assets":
				handler = files
			case "runs", "approvals", "agents", "definitions", "events", "schedules", "partitions", "queues", "workers", "rollouts", "alerts", "settings":
				handler = pages
			case "":
				if len(path) <= len("/") {
					handler = pages
				}
			}
		}
		handler.ServeHTTP(w, r)
	})
}

func servePage(w http.ResponseWriter, _ *http.Request) {
	nonce := rand.Text()
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", strings.Replace(policy, noncePlace, nonce, 1))
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(bytes.ReplaceAll(index, []byte(noncePlace), []byte(nonce)))
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	_, path := route.CutNamespace(r.URL.Path)
	name := "dist" + path
	if info, err := fs.Stat(bundle, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	// The build puts a hash of each script's and style sheet's content in its name.
	if !strings.HasSuffix(name, ".txt") {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeFileFS(w, r, bundle, name)
}
