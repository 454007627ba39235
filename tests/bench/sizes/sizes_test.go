package sizes

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/parsers"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
)

func TestEveryFormatIsGenerated(t *testing.T) {
	var lines []string
	for i := range 2*linesPerPage + 1 {
		lines = append(lines, line(i))
	}
	for _, format := range parsers.Registry() {
		t.Run(format.Name, func(t *testing.T) {
			require.Contains(t, generators, format.Name)
			data, err := generators[format.Name](lines)
			require.NoError(t, err)
			doc, err := parsers.Registry().Parse(parsertest.Named("orders."+format.Name, string(data)))
			require.NoError(t, err)
			assert.Equal(t, format.Name, doc.Type)
			if len(doc.Scans()) == 0 {
				for _, line := range lines {
					assert.Contains(t, doc.Text(), line)
				}
			}
		})
	}
}
