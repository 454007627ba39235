package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/services/settings"
)

func (a *app) models() *cobra.Command {
	command := &cobra.Command{
		Use:     "models",
		Short:   "Show or download the OCR models",
		Example: "  docmesh models\n  docmesh models pull",
		Args:    cobra.NoArgs,
		RunE: a.withSettings(func(_ context.Context, loaded settings.Settings, _ []string) error {
			return a.printModels(loaded.Reader.OCR)
		}),
	}
	command.AddCommand(&cobra.Command{
		Use:     "pull",
		Short:   "Download and verify the PP-OCR models, unless they are there",
		Example: "  docmesh models pull\n  DOCMESH_MODELS_DIR=/opt/models docmesh models pull",
		Args:    cobra.NoArgs,
		RunE: a.withSettings(func(ctx context.Context, loaded settings.Settings, _ []string) error {
			config := loaded.Reader.OCR
			config.Engine = engines.PPOCR
			if err := a.pullModels(ctx, config); err != nil || !a.json {
				return err
			}
			return a.printModels(config)
		}),
	})
	return command
}

func (a *app) pullModels(ctx context.Context, config engines.Config) error {
	var (
		bar     *progress
		current string
		shown   int64
	)
	err := engines.Pull(ctx, config, func(path string, done, total int64) {
		const kilobyte = 1000
		if path != current {
			if bar != nil {
				bar.close()
			}
			a.note("Downloading %s", path)
			bar, current, shown = a.newProgress("Downloading", "kB", cmp.Or(total/kilobyte, -1)), path, 0
		}
		bar.advance(int(done/kilobyte-shown), 0)
		shown = done / kilobyte
	})
	if bar != nil {
		bar.close()
	}
	if err == nil {
		a.note("The OCR models are ready.")
	}
	return err
}

func (a *app) printModels(config engines.Config) error {
	report, err := engines.Status(config)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(report)
	}
	source := report.Source
	if report.Verified {
		source += ", verified"
	}
	table := newGrid()
	table.add("Engine", report.Engine)
	table.add("Runtime", report.Runtime)
	table.add("Folder", report.Dir)
	table.add("Source", source)
	for _, file := range report.Files {
		table.add("File", fmt.Sprintf("%s, %.1f MB, SHA-256 %.16s…", file.Path, float64(file.Size)/1e6, file.SHA256))
	}
	return table.print(a.out)
}
