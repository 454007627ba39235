package xmlscan_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

const sample = `<?xml version="1.0"?><!-- c --><w:doc><w:a id = '1' r:id="x&amp;y>" n="7"><b/>in</w:a>between<c><![CDATA[<&>]]>&#x4E2D;</c></w:doc>`

func atRoot(t *testing.T, document string) *xmlscan.Scanner {
	t.Helper()
	s := xmlscan.New(iotest.OneByteReader(strings.NewReader(document)))
	require.True(t, s.Root())
	return s
}

func TestWalks(t *testing.T) {
	assert.Equal(t, []string{"a", "c"}, slices.Collect(atRoot(t, sample).Children()))
	assert.Equal(t, []string{"a", xmlscan.Characters, "c"}, slices.Collect(atRoot(t, sample).Content()))
	assert.Equal(t, []string{"a", "b", "c"}, slices.Collect(atRoot(t, sample).Descendants()))
	assert.Equal(t, "inbetween<&>中", atRoot(t, sample).Text())
}

func TestAttributes(t *testing.T) {
	s := atRoot(t, sample)
	require.True(t, s.Root())
	assert.Equal(t, "1", s.Attr("id"))
	assert.Equal(t, "x&y>", s.PrefixedAttr("id"))
	assert.Equal(t, 7, s.IntAttr("n", 0))
	assert.Equal(t, -1, s.IntAttr("d", -1))
}

func TestEncodings(t *testing.T) {
	assert.Equal(t, "中", atRoot(t, "<?xml version='1.0' encoding='GBK'?><a>\xD6\xD0</a>").Text())
	assert.Equal(t, "中", atRoot(t, "\xFF\xFE<\x00a\x00>\x00\x2D\x4E<\x00/\x00a\x00>\x00").Text())
	assert.Equal(t, "中", atRoot(t, "\uFEFF<?xml version='1.0' encoding='UTF-16'?><a>中</a>").Text())
}

func TestMalformed(t *testing.T) {
	for name, document := range map[string]string{
		"empty":           "",
		"cut in text":     "<a><b>text",
		"cut in a tag":    "<a><b c='",
		"too deep":        strings.Repeat("<a>", 5000),
		"declared entity": `<!DOCTYPE a [<!ENTITY e "value">]><a>&e;</a>`,
		"unknown markup":  "<a><!x></a>",
	} {
		s := xmlscan.New(strings.NewReader(document))
		if s.Root() {
			assert.NotContains(t, s.Text(), "value", name)
		}
		assert.ErrorIs(t, s.Err(), xmlscan.ErrMalformed, name)
	}
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestEndlessTextIsRefused(t *testing.T) {
	s := xmlscan.New(io.MultiReader(strings.NewReader("<a>"), endless{}))
	require.True(t, s.Root())
	s.Skip()
	assert.True(t, fault.Is(s.Err(), fault.TooLarge))
}

func FuzzScanner(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, document string) {
		s := xmlscan.New(strings.NewReader(document))
		for range s.Descendants() {
			if s.Attr("id") != "" {
				s.Text()
			}
		}
		if s.Err() != nil {
			require.ErrorIs(t, s.Err(), xmlscan.ErrMalformed)
		}
	})
}
