package measure

import (
	"context"
	"os"
	"os/exec"
	"sync"

	"github.com/docmesh/docmesh/libs/ocr/engines"
)

var modelsDir = sync.OnceValue(func() string { return OCRConfig().ModelsDir })

// Extract is `docmesh extract` with its default settings, whatever a local stack in this checkout has chosen.
func Extract(ctx context.Context, o Options, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, o.Docmesh, append([]string{"extract"}, args...)...)
	command.Dir = o.Scratch
	command.Env = append(os.Environ(), "DOCMESH_OCR_ENGINE="+engines.PPOCR, "DOCMESH_MODELS_DIR="+modelsDir())
	return command
}
