package document

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
)

func TestFieldsOfANewerBuildSurviveFillingAndPacking(t *testing.T) {
	field := func(number protowire.Number) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), 1)
	}
	doc := &Document{Unknown: field(900), Pages: []Page{{Number: 1, Scans: []Scan{{}}, Unknown: field(901)}}}
	require.NoError(t, doc.Fill([]Page{{Text: "read", Unknown: field(902)}}))
	packed, err := Pack(doc)
	require.NoError(t, err)
	doc, err = Unpack(packed)
	require.NoError(t, err)
	assert.Equal(t, field(900), doc.Unknown)
	assert.Equal(t, append(field(901), field(902)...), doc.Pages[0].Unknown)
}
