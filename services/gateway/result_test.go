package gateway

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func TestAResultIsTheSameOverHTTPAndGRPC(t *testing.T) {
	f := setup(t)
	f.register(&docmeshv1.Task{TaskId: "a", BizType: "invoice"}, &docmeshv1.Task{TaskId: "bad"})
	doc := pagesOf("Invoice number: INV-7", "二", "three")
	doc.Metadata = document.Metadata{Title: "t", Author: "a", Created: "2024-05-17", Modified: "2024-05-18", PageCount: 3}
	doc.Members = []document.Member{{Path: "m.pdf", Type: "pdf", Error: fault.New(fault.Encrypted, "locked")}}
	doc.Pages[0].Lines = []document.Line{{Text: "Invoice number: INV-7", Box: document.Box{0.1, 0.2, 0.7, 0.25}}}
	doc.Pages[1] = document.Page{
		Number: 2, Source: document.FromOCR, Text: "二", Markdown: "# 二", Confidence: 0.5, LowConfidence: true, Engine: "e", Aspect: 0.7,
		Lines: []document.Line{{Text: "二", Box: document.Box{0, 0.2, 0.3, 1}, Confidence: 0.5}},
	}
	doc.Pages[2].Member = "n.txt"
	f.finish("a", doc)
	f.fail("bad", fault.Encrypted)

	found := f.deps.Rules.Extract("invoice", doc)
	require.NotEmpty(t, found.Fields)
	ended, summary := result.Summarise(doc, found.Fields, found.Rejection, result.Versions{Parser: "p1", Rules: found.Version})
	local := result.Of(ended, summary, doc)
	local.TaskID = "a"
	for id, want := range map[string]string{
		"a":   string(must(json.Marshal(local))),
		"bad": `{"taskId": "bad", "status": "FAILED", "error": {"class": "data", "code": "encrypted", "message": "the cause"}}`,
	} {
		assert.JSONEq(t, want, f.http("GET", "/v1/tasks/"+id+"/result", "").body)
		typed := must(f.tasks.GetResult(f.ctx, &docmeshv1.GetResultRequest{TaskId: id})).GetResult()
		assert.JSONEq(t, want, string(must(protojson.Marshal(typed))), "the OpenAPI file describes the HTTP result by this message")
		assert.JSONEq(t, want, string(must(json.Marshal(result.FromWire(typed)))))
	}

	for query, want := range map[string]string{
		"format=text": "Invoice number: INV-7\n\n二\n\nthree\n", "format=text&pages=2": "二\n", "format=text&pages=2-": "二\n\nthree\n",
		"format=text&pages=3-9": "three\n", "format=markdown&pages=1-2": "Invoice number: INV-7\n\n# 二\n",
	} {
		got := f.http("GET", "/v1/tasks/a/result?"+query, "")
		assert.Equal(t, want, got.body, query)
		assert.Regexp(t, `^text/(plain|markdown); charset=utf-8$`, got.header.Get("Content-Type"))
	}
	assert.Len(t, f.http("GET", "/v1/tasks/a/result?pages=2-3", "").json["pages"], 2)
	for path, reason := range map[string]string{
		"a/result?pages=4": "no_such_page", "a/result?pages=0": "invalid_request", "a/result?pages=3-2": "invalid_request",
		"a/result?pages=1,3": "invalid_request", "a/result?format=pdf": "invalid_request", "bad/result?format=text": "encrypted", "none/result": "not_found",
	} {
		assert.Equal(t, reason, f.http("GET", "/v1/tasks/"+path, "").reason(), path)
	}
}

func TestTheOriginalFileComesBackVerifiedAndInert(t *testing.T) {
	f := setup(t)
	const name = "合同 \"1\"\r\nX-Extra: 1.html"
	page := "<html><script>alert(1)</script>" + strings.Repeat("x", 3<<20)
	must(f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: "page", FileName: "folder/" + name}, page))
	must(f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: "empty"}))

	got := f.http("GET", "/v1/tasks/page/file", "")
	assert.Equal(t, sha256.Sum256([]byte(page)), sha256.Sum256([]byte(got.body)))
	kind, parameters, err := mime.ParseMediaType(got.header.Get("Content-Disposition"))
	require.NoError(t, err)
	assert.Equal(t, []string{"attachment", name, "", "application/octet-stream", "nosniff", "default-src 'none'; sandbox"}, []string{
		kind, parameters["filename"], got.header.Get("X-Extra"), got.header.Get("Content-Type"),
		got.header.Get("X-Content-Type-Options"), got.header.Get("Content-Security-Policy"),
	})
	assert.Equal(t, "<html>", f.http("GET", "/v1/tasks/page/file", "", "Range", "bytes=0-5").body)

	for id, want := range map[string]string{"page": page, "empty": ""} {
		var content bytes.Buffer
		stream := must(f.tasks.GetFile(f.ctx, &docmeshv1.GetFileRequest{TaskId: id}))
		for piece, err := stream.Recv(); !errors.Is(err, io.EOF); piece, err = stream.Recv() {
			require.NoError(t, err)
			content.Write(piece.GetData())
		}
		assert.Equal(t, sha256.Sum256([]byte(want)), sha256.Sum256(content.Bytes()), id)
	}

	f.register(&docmeshv1.Task{TaskId: "own"})
	assert.Equal(t, http.StatusNotFound, f.http("GET", "/v1/tasks/own/file", "").code)
	must(f.db.Store.Verify(t.Context(), f.run("own"), fmt.Sprintf("%x", sha256.Sum256([]byte("as read"))), 7))
	f.objects.Put(t, f.prefix+"own", []byte("replaced since"))
	assert.Equal(t, "checksum_mismatch", f.http("GET", "/v1/tasks/own/file", "").reason())
}
