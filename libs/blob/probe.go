package blob

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// absentKey is never written. Being told so proves the endpoint, the credentials, the bucket,
// and that a missing file will not look like a refusal.
const absentKey = "docmesh-probe-never-written"

// A store can know its keys and yet serve no bytes, as when its volumes are down. That is an outage
// only if several objects that were read before fail together: any one of them may just have gone bad.
const (
	minWitnesses = 3
	maxWitnesses = 5
)

// Probe checks that the bucket can be read.
func (b *Bucket) Probe(ctx context.Context) error {
	switch err := b.readFirstByte(ctx, absentKey); {
	case errorCode(err) == "AccessDenied":
		return fmt.Errorf("the credentials need s3:GetObject and s3:ListBucket on bucket %s: %w", b.config.Bucket, err)
	case err != nil:
		return fmt.Errorf("bucket %s: %w", b.config.Bucket, err)
	}
	keys := b.witnesses.list()
	if len(keys) < minWitnesses {
		return nil
	}
	failures := make(chan error, len(keys))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, key := range keys {
		go func() { failures <- b.readFirstByte(ctx, key) }()
	}
	var err error
	for range keys {
		if err = <-failures; err == nil {
			return nil
		}
	}
	return fmt.Errorf("bucket %s no longer serves objects that it served before: %w", b.config.Bucket, err)
}

// readFirstByte counts a missing object as a good answer.
func (b *Bucket) readFirstByte(ctx context.Context, key string) error {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.config.Bucket, Key: &key, Range: new("bytes=0-0")})
	if code := errorCode(err); code == "NoSuchKey" || code == "InvalidRange" {
		return nil
	}
	if err != nil {
		return err
	}
	defer object.Body.Close() //nolint:errcheck // Only read from.
	_, err = io.Copy(io.Discard, io.LimitReader(object.Body, 2))
	return err
}

// witnesses are the keys of the latest objects that were read whole.
type witnesses struct {
	mu   sync.Mutex
	keys []string
}

func (w *witnesses) add(key string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.keys, key) {
		w.keys = append(w.keys[max(0, len(w.keys)+1-maxWitnesses):], key)
	}
}

func (w *witnesses) list() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.keys)
}
