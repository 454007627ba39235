package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/docmesh/docmesh/libs/localstack"
)

const (
	engineVariable = "DOCMESH_OCR_ENGINE"
	modelsVariable = "DOCMESH_MODELS_DIR"
	tesseract      = "tesseract"
)

const tesseractNotice = `
The PP-OCR models could not be downloaded, so OCR uses Tesseract, which is slower and
reads Chinese less well. For PP-OCR, run this again once huggingface.co can be reached,
or name a folder that holds the models (see docs/ocr.md):
  make run DOCMESH_MODELS_DIR=/path/to/models

`

// chooseEngine records the OCR engine and models in the stack's defaults, so that the services
// and `docmesh extract` agree. A models folder is remembered until it is set to another or to nothing.
func chooseEngine(ctx context.Context, stack *localstack.Stack, notices io.Writer) error {
	defaults := map[string]string{}
	engine := os.Getenv(engineVariable)
	if engine != "" {
		defaults[engineVariable] = engine
	}
	models, named := os.LookupEnv(modelsVariable)
	if !named {
		models = stack.Defaults()[modelsVariable]
	}
	if models != "" {
		dir, err := filepath.Abs(models)
		if err != nil {
			return err
		}
		if _, err := os.Stat(dir); err != nil {
			return fmt.Errorf("%[1]s: %[2]w: name another folder, or forget this one with `make up %[1]s=`", modelsVariable, err)
		}
		defaults[modelsVariable] = dir
	}
	if err := stack.SetDefaults(defaults); err != nil || models != "" || engine == tesseract {
		return err
	}
	pull := stack.Command(ctx, "models", "pull")
	pull.Stdout, pull.Stderr = notices, notices
	err := pull.Run()
	if err == nil || ctx.Err() != nil {
		return err
	}
	if engine != "" {
		return fmt.Errorf("%s=%s needs models: %w", engineVariable, engine, err)
	}
	fmt.Fprint(notices, tesseractNotice)
	return stack.SetDefaults(map[string]string{engineVariable: tesseract})
}
