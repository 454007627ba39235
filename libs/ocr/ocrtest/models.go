package ocrtest

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/docmesh/docmesh/libs/ocr/models"
)

// ModelsDir is the folder of the PP-OCR models that tests read with. `make test-models` fills it.
func ModelsDir() string {
	return cmp.Or(os.Getenv("DOCMESH_MODELS_DIR"), filepath.Join(filepath.Dir(models.DefaultDir()), "test-models"))
}
