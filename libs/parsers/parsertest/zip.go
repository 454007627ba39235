package parsertest

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// Zip packs members, each given as its name and then its content.
func Zip(tb testing.TB, members ...string) []byte {
	tb.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		member, err := archive.Create(members[i])
		require.NoError(tb, err)
		_, err = member.Write([]byte(members[i+1]))
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return packed.Bytes()
}
