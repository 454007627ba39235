package blob

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

// withRetries is for calls that no stage runtime repeats.
func withRetries(options *s3.Options) {
	options.Retryer = retry.NewStandard(func(standard *retry.StandardOptions) {
		standard.RateLimiter, standard.MaxBackoff = ratelimit.None, time.Second
	})
}

// Upload stores content under key.
func (b *Bucket) Upload(ctx context.Context, key string, content *io.SectionReader) error {
	const slowestBytesPerSecond = 256 << 10
	ctx, cancel := context.WithTimeout(ctx, b.config.StallTimeout+time.Duration(content.Size()/slowestBytesPerSecond)*time.Second)
	defer cancel()
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &b.config.Bucket, Key: &key, Body: content, ContentLength: new(content.Size()),
	}, withRetries)
	if err != nil {
		return fmt.Errorf("store the file: %w", err)
	}
	return nil
}

// Delete removes objects. One that is not there is no error.
func (b *Bucket) Delete(ctx context.Context, keys ...string) error {
	// DeleteObjects would need a checksum header that stores disagree about.
	const atOnce = 16
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, key := range keys {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, b.config.StallTimeout)
			defer cancel()
			_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.config.Bucket, Key: &key}, withRetries)
			if err != nil && errorCode(err) != "NoSuchKey" {
				return fmt.Errorf("delete %q: %w", key, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Object is an entry in a listing. Its ETag changes with its content.
type Object struct {
	Key  string
	ETag string
}

// List returns a page of the objects under prefix, without the markers of folders, and the token of the next page or "".
func (b *Bucket) List(ctx context.Context, prefix, pageToken string) (objects []Object, next string, err error) {
	input := &s3.ListObjectsV2Input{Bucket: &b.config.Bucket, Prefix: &prefix, MaxKeys: new(int32(1000))}
	if pageToken != "" {
		input.ContinuationToken = &pageToken
	}
	page, err := b.client.ListObjectsV2(ctx, input, withRetries)
	if err != nil {
		return nil, "", fmt.Errorf("list the bucket: %w", err)
	}
	for _, object := range page.Contents {
		if key := aws.ToString(object.Key); !strings.HasSuffix(key, "/") && key != canaryKey {
			objects = append(objects, Object{Key: key, ETag: aws.ToString(object.ETag)})
		}
	}
	if aws.ToBool(page.IsTruncated) {
		next = aws.ToString(page.NextContinuationToken)
	}
	return objects, next, nil
}
