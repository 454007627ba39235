// Package mail reads e-mail messages with their attachments.
package mail

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"

	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// EML reads MIME messages, mailboxes of them, and web archives, which are built alike.
var EML = format.Format{Name: "eml", MIME: []string{"text/plain"}, Accepts: isEML, Parse: parseEML}

var (
	headerBlock = regexp.MustCompile(`\A\s*(?:From .*\n)?(?:[!-9;-~]+:.*\n?(?:[ \t].*\n?)*)+`)
	blankLine   = regexp.MustCompile(`\n\r?\n`)
	// A typed memo has From and To lines too, but none of these.
	machineHeader = regexp.MustCompile(`(?im)^(MIME-Version:\s*1\.0|(Message-ID|Return-Path):\s*<|Received:\s*(from|by) \S+\.\S|Content-Type:\s*multipart/)`)
	senderHeader  = regexp.MustCompile(`(?im)^From:.*@`)
	mailboxLine   = regexp.MustCompile(`(?m)^From \S+ +\w{3} \w{3} +\d.*\n`)
)

func isEML(file format.File) bool {
	headers := headerBlock.FindString(charset.Head(file))
	return headers != "" && (machineHeader.MatchString(headers) || file.HasExtension(".eml") ||
		senderHeader.MatchString(headers) && strings.Count(headers, "\n") > 1 && !file.HasExtension(".txt"))
}

func parseEML(file format.File, out format.Output) error {
	source := make([]byte, file.Size())
	if _, err := io.ReadFull(file, source); err != nil {
		return err
	}
	if bytes.IndexByte(source[:min(len(source), 4)], 0) >= 0 {
		source = []byte(charset.Label(source, "")) // An editor has saved the message as UTF-16.
	}
	source = bytes.TrimLeft(source, "\uFEFF \t\r\n")
	if bytes.IndexByte(source, '\n') < 0 {
		source = bytes.ReplaceAll(source, []byte("\r"), []byte("\n")) // The line ends of an old Mac.
	}
	if bytes.HasPrefix(source, []byte("From ")) {
		if starts := mailboxLine.FindAllIndex(source, file.Limits.Pages+1); len(starts) > 1 {
			return attachMailbox(source, starts, out)
		}
		_, source, _ = bytes.Cut(source, []byte("\n"))
	}
	root, err := mimeParser.ReadParts(bufio.NewReader(bytes.NewReader(source)))
	if err != nil {
		return err
	}
	if root.FirstChild == nil && len(root.Content) == 0 {
		// A message may promise parts and then hold plain text.
		if end := blankLine.FindIndex(source); end != nil {
			root.Content = source[end[1]:]
		}
	}
	decodeContent(root)
	return write(root, out)
}

func attachMailbox(source []byte, starts [][]int, out format.Output) error {
	for i, start := range starts {
		end := len(source)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if err := out.Attachment(fmt.Sprintf("message %d.eml", i+1), opener(source[start[1]:end])); err != nil {
			return err
		}
	}
	return nil
}

// mimeParser converts no text, so an attachment reads the same as the file alone, whatever was claimed of it.
var mimeParser = enmime.NewParser(
	enmime.SkipMalformedParts(true),
	enmime.MultipartWOBoundaryAsSinglePart(true),
	enmime.RawContent(true),
	enmime.SetCustomParseMediaType(func(header string) (string, map[string]string, []string, error) {
		kind, parameters, invalid := mediaType(header)
		return kind, parameters, invalid, nil
	}),
)

// mediaType takes a header that makes no sense for one that says nothing.
func mediaType(header string) (kind string, parameters map[string]string, invalid []string) {
	kind, parameters, invalid, _ = mediatype.Parse(charset.Label([]byte(header), ""))
	return strings.ToLower(kind), parameters, invalid
}

func opener(content []byte) format.Opener {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
}

func failing(cause error) format.Opener {
	return func() (io.ReadCloser, error) { return nil, cause }
}
