package serve

import (
	"context"
	"fmt"
	"strings"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/services/settings"
)

// Migrate brings the SQL schema up to date, and creates the topics and the bucket where they are missing.
// It returns a line about each, and is safe to repeat.
func Migrate(ctx context.Context, config settings.Settings) (report []string, err error) {
	database, err := store.Open(config.Postgres)
	if err != nil {
		return nil, err
	}
	defer database.Close()
	applied, err := database.Migrate(ctx)
	if err != nil {
		return nil, err
	}
	report = append(report, line("PostgreSQL", applied > 0, fmt.Sprintf("migrations applied: %d", applied)))

	kafka, err := broker.Open(config.Kafka)
	if err != nil {
		return report, err
	}
	defer kafka.Close()
	topics, err := kafka.CreateTopics(ctx)
	if err != nil {
		return report, err
	}
	report = append(report, line("Kafka", len(topics) > 0, "created "+strings.Join(topics, ", ")))

	bucket, err := blob.Open(ctx, config.S3)
	if err != nil {
		return report, err
	}
	created, err := bucket.Create(ctx)
	if err != nil {
		return report, err
	}
	return append(report, line("S3", created, "created bucket "+config.S3.Bucket)), nil
}

func line(server string, changed bool, change string) string {
	if !changed {
		change = "up to date"
	}
	return server + ": " + change
}
