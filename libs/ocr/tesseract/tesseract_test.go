package tesseract_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/ocr/tesseract"
)

func TestContract(t *testing.T) {
	engine, err := tesseract.New("chi_sim+eng")
	require.NoError(t, err)
	ocrtest.Suite(t, engine)
}

func TestMissingLanguageIsNamed(t *testing.T) {
	_, err := tesseract.New("eng+elvish")
	require.ErrorContains(t, err, `"elvish"`)
}
