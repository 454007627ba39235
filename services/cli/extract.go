package cli

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/services/settings"
)

func (a *app) extract() *cobra.Command {
	command := &cobra.Command{
		Use:   "extract PATH...",
		Short: "Read files and folders here, with no servers",
		Long: `Read files and folders with the same parsers, OCR engine and rules as the pipeline.
The exit status is 0 only if every document succeeded.`,
		Example: `  docmesh extract contract.docx
  docmesh extract --format markdown report.pdf > report.md
  docmesh extract --biz-type invoice --json invoices/`,
		Args: cobra.MinimumNArgs(1),
	}
	bizType := bizTypeFlag(command)
	chosen := formatFlag(command, asText)
	command.RunE = a.withSettings(func(ctx context.Context, loaded settings.Settings, paths []string) error {
		rules, err := fields.Open(loaded.Rules)
		if err != nil {
			return err
		}
		if *bizType != "" && rules.Version(*bizType) == "" {
			a.note("Business type %q has no rules, so no fields will be found.", *bizType)
		}
		inputs, err := a.listFiles(paths)
		if err != nil {
			return err
		}
		pool, err := reader.NewPool(loaded.Reader)
		if err != nil {
			return err
		}
		defer pool.Close()
		report, bar := a.newReport(*chosen), a.newProgress("Reading", "files", int64(len(inputs)))
		report.expect(len(inputs))
		local := &extractor{
			parserVersion: reader.ParserVersion(loaded.Reader), pool: pool, rules: rules, bizType: *bizType, format: report.format,
			ocrVersion: sync.OnceValues(func() (string, error) { return reader.OCRVersion(loaded.Reader) }),
		}
		// Twice the workers, so that none idles while fields are found and results printed.
		err = inOrder(ctx, inputs, 2*loaded.Reader.Workers, local.read, func(found result.Result) error {
			defer bar.advance(1, failures(found.Status))
			return bar.aside(func() error { return report.add(found) })
		})
		if bar.close(); err != nil {
			return err
		}
		return report.finish()
	})
	return command
}

func bizTypeFlag(command *cobra.Command) *string {
	bizType := command.Flags().String("biz-type", "", "business `type`, which names the rules that find the fields")
	complete(command, "biz-type", "invoice", "contract")
	return bizType
}

// failures is what a result with this status adds to a progress bar's count of them.
func failures(status result.Status) int {
	if status.Final() && status != result.Success {
		return 1
	}
	return 0
}

func failed(path string, failure *fault.Error) result.Result {
	return result.Result{Path: path, Status: result.Failed, Summary: result.Summary{Error: failure}}
}

// extractor does in one process what the pipeline's stages do.
type extractor struct {
	parserVersion string
	pool          *reader.Pool
	rules         *fields.Library
	bizType       string
	format        format
	ocrVersion    func() (string, error)
}

// read returns an error only for a fault of the machine, which the other files would share.
func (e *extractor) read(ctx context.Context, file input) (result.Result, error) {
	if file.failure != nil {
		return failed(file.path, file.failure), nil
	}
	// A worker could not tell a failure to open the file from one of its own.
	if err := unix.Access(file.path, unix.R_OK); err != nil {
		return failed(file.path, unreadable(&fs.PathError{Op: "open", Path: file.path, Err: err})), nil
	}
	doc, err := e.pool.Read(ctx, reader.Input{Path: file.path, Name: file.name})
	if failure := fault.From(err); failure != nil {
		return failed(file.path, failure), nil
	}
	if err != nil {
		return result.Result{}, fmt.Errorf("read %s: %w", file.path, err)
	}
	found := e.rules.Extract(e.bizType, doc)
	versions := result.Versions{Parser: e.parserVersion, Rules: found.Version}
	if slices.ContainsFunc(doc.Pages, func(page document.Page) bool { return page.Engine != "" }) {
		if versions.OCR, err = e.ocrVersion(); err != nil {
			return result.Result{}, err
		}
	}
	status, summary := result.Summarise(doc, found.Fields, found.Rejection, versions)
	read := result.Of(status, summary, doc)
	read.Path = file.path
	if e.format == asMarkdown {
		read.Text = new(doc.Markdown())
	}
	return read, nil
}
