package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (s *server) serveUpload(w http.ResponseWriter, r *http.Request) error {
	const formOverhead = 64 << 10
	options := &docmeshv1.UploadRequest{}
	if err := fillFromQuery(options, r); err != nil {
		return err
	}
	receive := func(sink io.Writer) error { return receiveForm(r, options, sink) }
	size := r.ContentLength - formOverhead
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "multipart/form-data" {
		receive, size = func(sink io.Writer) error { return receiveBody(sink, r.Body) }, r.ContentLength
		_, disposition, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
		nameFile(options, disposition["filename"])
	}
	if size > s.MaxBytes {
		return s.tooLarge()
	}
	response, err := s.upload(r.Context(), options, receive)
	if err == nil {
		w.Header().Set("Location", "/v1/tasks/"+url.PathEscape(response.GetTaskId()))
		writeJSON(w, http.StatusOK, response)
	}
	return err
}

// nameFile uses the name that came with the file, unless an option gives one.
func nameFile(options *docmeshv1.UploadRequest, name string) {
	options.FileName = cmp.Or(options.GetFileName(), strings.ToValidUTF8(name, "\uFFFD"))
}

// receiveForm takes a form's one file, and its other fields as options, in whichever order they come.
func receiveForm(r *http.Request, options *docmeshv1.UploadRequest, sink io.Writer) error {
	const maxFieldBytes = 4 << 10
	form, err := r.MultipartReader()
	if err != nil {
		return brokenBody(err)
	}
	for hasFile := false; ; {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && hasFile: //nolint:errorlint // A form that breaks off gives a wrapped EOF.
			return nil
		case err == io.EOF: //nolint:errorlint // As above.
			return invalid("the form has no file: with curl, use -F file=@PATH")
		case err != nil:
			return brokenBody(err)
		case part.FileName() == "" && part.FormName() != "file":
			var value strings.Builder
			if err = receiveBody(&value, io.LimitReader(part, maxFieldBytes)); err == nil {
				err = fill(options, url.Values{part.FormName(): {value.String()}})
			}
		case hasFile:
			return invalid("the form has more than one file: send each in a call of its own")
		default:
			hasFile = true
			nameFile(options, part.FileName())
			err = receiveBody(sink, part)
		}
		if err != nil {
			return err
		}
	}
}

// receiveBody copies what a client sends, and blames the client if that breaks off.
func receiveBody(sink io.Writer, body io.Reader) error {
	_, err := io.Copy(sink, clientReader{body})
	return err
}

type clientReader struct{ io.Reader }

func (r clientReader) Read(data []byte) (int, error) {
	count, err := r.Reader.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = brokenBody(err)
	}
	return count, err
}

func brokenBody(err error) error {
	return invalid("the request's body cannot be read, so nothing was accepted: %v", err)
}

func (s *server) serveResult(w http.ResponseWriter, r *http.Request) error {
	request := &docmeshv1.GetResultRequest{}
	if err := fillFromQuery(request, r); err != nil {
		return err
	}
	request.TaskId = r.PathValue("id")
	ctx, cancel := s.bounded(r.Context(), request)
	defer cancel()
	found, err := s.result(ctx, request)
	if err != nil {
		return err
	}
	// As in writeJSON, a failed write means that the client has left.
	switch kind := textTypes[request.GetFormat()]; {
	case kind == "":
		w.Header().Set("Content-Type", "application/json")
		if !found.Status.Final() {
			w.WriteHeader(http.StatusAccepted)
		}
		_ = json.NewEncoder(w).Encode(found)
	case found.Text == nil:
		return noText(found)
	default:
		w.Header().Set("Content-Type", kind)
		fmt.Fprintln(w, *found.Text)
	}
	return nil
}

var textTypes = map[string]string{formatText: "text/plain; charset=utf-8", formatMarkdown: "text/markdown; charset=utf-8"}

func noText(found result.Result) error {
	switch {
	case found.Error != nil:
		return refusal(codes.FailedPrecondition, found.Error.Code, "the task is %s, and has no text: %s", found.Status, found.Error.Message)
	case found.Status.Final():
		return refusal(codes.FailedPrecondition, "cancelled", "the task is %s, and has no text", found.Status)
	default:
		return refusal(codes.FailedPrecondition, "not_ended", "the task is %s, and has no text yet: add wait=60s", found.Status)
	}
}

// serveFile never states the file's real type, so that no browser shows or runs it.
func (s *server) serveFile(w http.ResponseWriter, r *http.Request) error {
	return s.withFile(r.Context(), r.PathValue("id"), func(name string, content *io.SectionReader) error {
		// A client that stops reading must give its place among the transfers back.
		const slowestBytesPerSecond = 16 << 10
		control := http.NewResponseController(w)
		_ = control.SetWriteDeadline(time.Now().Add(s.config.Timeout + time.Duration(content.Size()/slowestBytesPerSecond)*time.Second))
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		http.ServeContent(w, r, "", time.Time{}, content)
		return nil
	})
}
