package walk

import (
	"archive/zip"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// The mimetype library sees only the head of a file. A container's directory may lie
// anywhere and list its parts in any order, so these functions read the directory itself.

// zipKinds are tried in order. A kind needs a member named marker, and one that starts with prefix.
var zipKinds = []struct{ marker, prefix, mime string }{
	{"[content_types].xml", "word/", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
	{"[content_types].xml", "xl/workbook.bin", "application/vnd.ms-excel.sheet.binary.macroenabled.12"},
	{"[content_types].xml", "xl/", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	{"[content_types].xml", "ppt/", "application/vnd.openxmlformats-officedocument.presentationml.presentation"},
	{"[content_types].xml", "visio/", "application/vnd.ms-visio.drawing.main+xml"},
	{"[content_types].xml", "documents/", "application/oxps"},
	{"[content_types].xml", "_rels/", "application/x-open-packaging"},
	{"ofd.xml", "", "application/ofd"},
	{"index/document.iwa", "", "application/vnd.apple.iwork"},
	{"androidmanifest.xml", "classes.dex", "application/vnd.android.package-archive"},
	{"meta-inf/manifest.mf", "", "application/java-archive"},
}

// statedType matches the "mimetype" member of OpenDocument and EPUB files.
var statedType = regexp.MustCompile(`^application/(vnd\.(oasis\.opendocument|sun\.xml)\.[a-z.-]{1,30}|epub\+zip)`)

func zipType(file format.File) (string, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return "", damaged("ZIP-based")
	}
	members := make(map[string]*zip.File, len(archive.File))
	for _, member := range archive.File {
		members[strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(member.Name, `\`, "/")), "/")] = member
	}
	if member := members["mimetype"]; member != nil {
		if mime := statedType.FindString(memberHead(member)); mime != "" {
			return strings.TrimSuffix(mime, "-template"), nil
		}
	}
	for _, kind := range zipKinds {
		if members[kind.marker] == nil {
			continue
		}
		for name := range members {
			if strings.HasPrefix(name, kind.prefix) {
				return kind.mime, nil
			}
		}
	}
	return mimeZIP, nil
}

// memberHead is empty for a member that cannot be read, which then tells nothing about the type.
func memberHead(member *zip.File) string {
	content, err := member.Open()
	if err != nil {
		return ""
	}
	defer content.Close()
	head, _ := io.ReadAll(io.LimitReader(content, 100))
	return string(head)
}

// oleKinds maps the name of a top-level stream to the type that it shows.
var oleKinds = map[string]string{
	"worddocument":            "application/msword",
	"workbook":                "application/vnd.ms-excel",
	"book":                    "application/vnd.ms-excel",
	"powerpoint document":     "application/vnd.ms-powerpoint",
	"__properties_version1.0": "application/vnd.ms-outlook",
	"visiodocument":           "application/vnd.visio",
	"quill":                   "application/vnd.ms-publisher",
}

func oleType(file format.File) (string, error) {
	storage, err := mscfb.New(file)
	if err != nil {
		return "", damaged("Office or Outlook")
	}
	mime := mimeOLE
	for _, stream := range storage.File {
		if len(stream.Path) > 0 {
			continue
		}
		name := strings.ToLower(stream.Name)
		if name == "encryptedpackage" || name == "drmcontent" {
			return "", fault.New(fault.Encrypted, "the Office file is protected by a password or by rights management; save a copy without the protection and send that")
		}
		if kind := oleKinds[name]; kind != "" {
			mime = kind
		}
	}
	return mime, nil
}
