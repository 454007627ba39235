package serve

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/source"
	"github.com/docmesh/docmesh/services/archiver"
	"github.com/docmesh/docmesh/services/classifier"
	"github.com/docmesh/docmesh/services/fetcher"
	"github.com/docmesh/docmesh/services/gateway"
	"github.com/docmesh/docmesh/services/ocr"
	"github.com/docmesh/docmesh/services/scheduler"
	"github.com/docmesh/docmesh/services/writer"
)

// work returns the service's main function, and whether it needs the bucket.
func (s *service) work() (run func(context.Context) error, readsFiles bool) {
	switch s.name {
	case "gateway":
		// Its workers only draw page images, and start when the first is asked for.
		const drawers, keepBytes = 2, 1 << 30
		s.settings.Reader.Workers = min(s.settings.Reader.Workers, drawers)
		return s.withReader(keepBytes, s.gateway), true
	case "fetcher":
		return func(ctx context.Context) error {
			if err := s.commitStart(ctx); err != nil {
				return err
			}
			return fetcher.Run(ctx, s.deps, s.settings.Fetcher, s.bucket, s.settings.Reader.Limits.Bytes)
		}, true
	case "classifier":
		return s.withReader(0, s.classifier), true
	case "ocr":
		return s.withReader(s.settings.OCR.Service.DiskBytes, s.ocr), true
	case "writer":
		return s.withRules(func(ctx context.Context, rules *fields.Library) error {
			return writer.Run(ctx, s.deps, s.settings.Writer, rules)
		}), false
	case "retry-scheduler":
		return func(ctx context.Context) error {
			return scheduler.Run(ctx, s.deps, s.settings.RetryScheduler, s.settings.Retention)
		}, false
	default:
		return func(ctx context.Context) error { return archiver.Run(ctx, s.deps, s.settings.DLQArchiver) }, false
	}
}

func (s *service) gateway(ctx context.Context, files *source.Files, pool *reader.Pool) error {
	return s.withRules(func(ctx context.Context, rules *fields.Library) error {
		return gateway.Run(ctx, s.settings.Gateway, gateway.Deps{
			Store: s.deps.Store, Bucket: s.bucket, Broker: s.deps.Broker, Cache: s.deps.Cache, Health: s.deps.Health, Rules: rules,
			Log: s.log, Token: s.settings.Token, MaxBytes: s.settings.Reader.Limits.Bytes, Ready: s.deps.Ready, Files: files, Reader: pool,
			Metrics: s.metrics,
		})
	})(ctx)
}

func (s *service) classifier(ctx context.Context, files *source.Files, pool *reader.Pool) error {
	if err := pool.CheckParsers(ctx); err != nil {
		return err
	}
	return classifier.Run(ctx, s.deps, s.settings.Classifier, files, countedPool{pool}, reader.ParserVersion(s.settings.Reader))
}

func (s *service) ocr(ctx context.Context, files *source.Files, pool *reader.Pool) error {
	version, err := reader.OCRVersion(s.settings.Reader)
	if err != nil {
		return err
	}
	if err := pool.CheckOCR(ctx); err != nil {
		return err
	}
	return ocr.Run(ctx, s.deps, s.settings.OCR.Service, files, countedPool{pool}, version)
}

// withReader gives run the worker processes, and local files of which it keeps keepBytes.
func (s *service) withReader(keepBytes int64, run func(context.Context, *source.Files, *reader.Pool) error) func(context.Context) error {
	return func(ctx context.Context) error {
		pool, err := reader.NewPool(s.settings.Reader)
		if err != nil {
			return err
		}
		defer pool.Close()
		files, err := source.Open(s.bucket, s.deps.Cache.Files, s.settings.Reader.Limits.Bytes, keepBytes)
		if err != nil {
			return err
		}
		return errors.Join(run(ctx, files, pool), files.Close())
	}
}

// withRules gives run the rule files, and keeps them up to date.
func (s *service) withRules(run func(context.Context, *fields.Library) error) func(context.Context) error {
	return func(ctx context.Context) error {
		rules, err := fields.Open(s.settings.Rules)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return run(ctx, rules) })
		group.Go(func() error {
			for reported := ""; ctx.Err() == nil; health.Sleep(ctx, s.settings.RulesReload) {
				switch err := rules.Reload(); {
				case err == nil:
					reported = ""
				case err.Error() != reported:
					reported = err.Error()
					s.log.Error().Err(err).Msg("a rule file has a mistake, so its last good rules stay in force")
				}
			}
			return nil
		})
		return group.Wait()
	}
}
