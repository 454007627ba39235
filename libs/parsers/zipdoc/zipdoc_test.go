package zipdoc_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
	"github.com/docmesh/docmesh/libs/parsers/zipdoc"
)

func open(t *testing.T, data []byte) *zipdoc.Package {
	t.Helper()
	file := parsertest.File(data)
	file.Limits.Expansion = 1000
	pkg, err := zipdoc.Open(file)
	require.NoError(t, err)
	return pkg
}

func skip(s *xmlscan.Scanner) { s.Skip() }

func TestNamesMatchLoosely(t *testing.T) {
	pkg := open(t, parsertest.Zip(t, `Word\Document.xml`, "<?xml version='1.0' encoding='GBK'?><a>\xD6\xD0</a>"))
	var text string
	require.NoError(t, pkg.Unmarshal(zipdoc.Resolve("other/part.xml", "../word/document.XML"), &text))
	assert.Equal(t, "中", text)
	assert.Equal(t, "a/b", zipdoc.Resolve("c/d", "/a/b"))
	assert.Equal(t, "b", zipdoc.Resolve("c/d", "../../../b"), "no reference leaves the package")
}

func TestExpansionCountsEveryRead(t *testing.T) {
	pkg := open(t, parsertest.Zip(t, "a", "<a>"+strings.Repeat(" ", 600)+"</a>"))
	require.NoError(t, pkg.Scan("a", skip))
	assert.True(t, fault.Is(pkg.Scan("a", skip), fault.TooLarge))
}

func TestDamageIsNamed(t *testing.T) {
	const flags, checksum, size = 8, 16, 24
	for field, want := range map[int]fault.Code{flags: fault.Encrypted, checksum: fault.Corrupt, size: fault.Corrupt} {
		data := parsertest.Zip(t, "a", "<a>text</a>")
		data[bytes.Index(data, []byte("PK\x01\x02"))+field] ^= 1
		assert.True(t, fault.Is(open(t, data).Scan("a", skip), want), "field at %d", field)
	}
	pkg := open(t, parsertest.Zip(t, "a", "<a>text"))
	assert.True(t, fault.Is(pkg.Scan("a", skip), fault.Corrupt))
	assert.True(t, fault.Is(pkg.Scan("missing", skip), fault.Corrupt))
}
