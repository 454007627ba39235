package pdf_test

import (
	"bytes"
	"compress/zlib"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
)

func TestDamageInsideAPage(t *testing.T) {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, err := packer.Write([]byte(column("R", 50, prose...)))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	whole, middle := packed.Bytes(), packed.Len()/2
	pages := func(streams ...[]byte) *builder {
		b := &builder{}
		// It puts the pages past the first window of the search.
		b.add("(" + strings.Repeat("stream ", 20_000) + ")")
		for _, stream := range streams {
			b.pages = append(b.pages, b.add("<</Type/Page/Parent 2 0 R/Contents "+b.stream("/Filter/FlateDecode", string(stream))+">>"))
		}
		return b
	}
	for name, damaged := range map[string][]byte{
		"a changed byte":   slices.Concat(whole[:middle], []byte{whole[middle] ^ 4}, whole[middle+1:]),
		"a block of zeros": slices.Concat(whole[:middle], make([]byte, 40), whole[middle+40:]),
		"a lost start":     slices.Concat(make([]byte, 40), whole[40:]),
		"a lost half":      whole[:middle],
	} {
		assert.Equal(t, fault.Corrupt, parsertest.Refusal(t, pages(whole, damaged).file(), pdf.Format).Code, name)
	}
	unfinished, unchecked := whole[:len(whole)-4], slices.Concat(whole[:len(whole)-4], make([]byte, 4))
	for name, b := range map[string]*builder{
		"sound": pages(whole, whole), "an empty page": pages(whole, nil),
		"an unfinished stream": pages(whole, unfinished), "no checksums": pages(unchecked, unchecked),
	} {
		assert.Contains(t, b.parse(t).Text(), prose[5], name)
	}
}
