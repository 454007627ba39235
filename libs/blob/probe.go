package blob

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/docmesh/docmesh/libs/fault"
)

const (
	// absentKey is never written. Being told so proves the endpoint, the credentials, the bucket,
	// and that a missing file will not look like a refusal.
	absentKey = ".docmesh/absent"
	// canaryKey names a small object that Create writes. Reading it catches a store that knows
	// its keys and yet serves no bytes, as when its volumes are down or its encryption key is denied.
	canaryKey  = ".docmesh/canary"
	canaryText = "docmesh reads this object to tell an outage from one bad file.\n"
)

// Probe checks that the bucket can be read.
func (b *Bucket) Probe(ctx context.Context) error {
	switch err := b.tryToRead(ctx, absentKey); {
	case errorCode(err) == "AccessDenied":
		return fmt.Errorf("the credentials need s3:GetObject and s3:ListBucket on bucket %s: %w", b.config.Bucket, err)
	case err != nil:
		return fmt.Errorf("bucket %s: %w", b.config.Bucket, err)
	}
	if err := b.tryToRead(ctx, canaryKey); err != nil {
		return fmt.Errorf("bucket %s answers but serves no bytes (if only this object is damaged, `docmesh migrate` rewrites it): %w", b.config.Bucket, err)
	}
	return nil
}

// tryToRead counts a missing object as a good answer.
func (b *Bucket) tryToRead(ctx context.Context, key string) error {
	if _, err := b.Download(ctx, key, int64(len(canaryText)), io.Discard); fault.From(err) == nil {
		return err
	}
	return nil
}

// Create makes the bucket if it does not exist, and reports whether it did.
// It also writes the canary, unless the credentials may only read.
func (b *Bucket) Create(ctx context.Context) (created bool, err error) {
	switch err := b.tryToRead(ctx, absentKey); {
	case errorCode(err) == "NoSuchBucket":
		input := &s3.CreateBucketInput{Bucket: &b.config.Bucket}
		if region := b.client.Options().Region; region != "us-east-1" {
			input.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(region)}
		}
		if _, err := b.client.CreateBucket(ctx, input); err != nil {
			return false, fmt.Errorf("create bucket %s: %w", b.config.Bucket, err)
		}
		created = true
	case err != nil:
		return false, fmt.Errorf("bucket %s: %w", b.config.Bucket, err)
	}
	if _, err := b.Download(ctx, canaryKey, int64(len(canaryText)), io.Discard); err == nil {
		return created, nil
	}
	_, err = b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.config.Bucket, Key: new(canaryKey), Body: strings.NewReader(canaryText)})
	if err != nil && errorCode(err) != "AccessDenied" {
		return created, fmt.Errorf("write %s to bucket %s: %w", canaryKey, b.config.Bucket, err)
	}
	return created, nil
}
