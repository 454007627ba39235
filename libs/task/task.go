// Package task reads and checks the message that upstream systems send on doc-task.
package task

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Version is the newest version of the messages that this build reads, and the one it writes.
const Version = 1

// Bulk is the priority of a task that lets others go first at OCR.
const Bulk = "bulk"

// MaxBytes bounds a task's record, so that it still fits in Kafka inside a retry.
const MaxBytes = 256 << 10

const (
	maxIDCharacters = 64
	// maxKeyBytes is S3's limit for an object's key, and within PostgreSQL's for an index entry.
	maxKeyBytes = 1024
)

var urlPrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// Decode reads a task from protobuf or JSON, and checks it against the record's key.
// With an error it still returns what it could read, so that the dead letter can name its task.
func Decode(key, value []byte) (*docmeshv1.Task, error) {
	task := &docmeshv1.Task{}
	if text := bytes.TrimSpace(bytes.TrimPrefix(value, []byte("\uFEFF"))); bytes.HasPrefix(text, []byte("{")) {
		if err := decodeJSON(text, task); err != nil {
			// A newer version may have changed a field's type, and is the more useful cause.
			var stated struct{ Version uint32 }
			if json.Unmarshal(text, &stated) == nil && stated.Version > Version {
				return task, CheckVersion(stated.Version)
			}
			return task, invalid("the task's JSON cannot be read: %v", err)
		}
	} else if proto.Unmarshal(value, task) != nil {
		return &docmeshv1.Task{}, invalid("the message is neither a JSON object nor a docmesh.v1.Task")
	}
	task.Sha256 = strings.ToLower(task.GetSha256())
	if err := Check(task); err != nil {
		return task, err
	}
	if task.GetOrderKey() != "" && task.GetOrderKey() != string(key) {
		return task, invalid("orderKey must also be the record's key, or Kafka does not keep the order")
	}
	if len(key) > maxKeyBytes {
		return task, invalid("the record's key has %d bytes; the limit is %d", len(key), maxKeyBytes)
	}
	return task, nil
}

// decodeJSON passes over a priority that is not text, such as a number that a producer sends for its own use.
func decodeJSON(text []byte, task *docmeshv1.Task) error {
	options := protojson.UnmarshalOptions{DiscardUnknown: true}
	err := options.Unmarshal(text, task)
	var fields map[string]json.RawMessage
	if err == nil || json.Unmarshal(text, &fields) != nil || fields["priority"] == nil || fields["priority"][0] == '"' {
		return err
	}
	delete(fields, "priority")
	if text, err = json.Marshal(fields); err != nil {
		return err
	}
	return options.Unmarshal(text, task)
}

// CheckVersion refuses a message that is newer than this build.
func CheckVersion(version uint32) error {
	if version > Version {
		return invalid("the message has version %d, and this build reads up to %d: upgrade docmesh, then replay it", version, Version)
	}
	return nil
}

// Check reports the first thing wrong with a task.
func Check(task *docmeshv1.Task) error {
	if err := CheckVersion(task.GetVersion()); err != nil {
		return err
	}
	hash, hashErr := hex.DecodeString(task.GetSha256())
	switch {
	case !ValidID(task.GetTaskId()):
		return invalid("taskId is required: 1 to %d characters, none of them a control character", maxIDCharacters)
	case task.GetStorageKey() == "":
		return invalid("storageKey is required")
	case urlPrefix.MatchString(task.GetStorageKey()):
		return invalid("storageKey must name an object in the configured bucket, not a URL")
	case strings.Contains("/"+task.GetStorageKey()+"/", "/../"):
		// Some stores and proxies resolve it, which would reach another bucket.
		return invalid(`storageKey must not have ".." as a segment`)
	case task.GetFileSize() < 0:
		return invalid("fileSize must not be negative")
	case task.GetSha256() != "" && (hashErr != nil || len(hash) != 32):
		return invalid("sha256 must be 64 hexadecimal digits, or left out")
	}
	for _, field := range [][2]string{
		{"storageKey", task.GetStorageKey()}, {"bizType", task.GetBizType()}, {"fileName", task.GetFileName()},
		{"batchId", task.GetBatchId()}, {"orderKey", task.GetOrderKey()},
	} {
		if text := field[1]; len(text) > maxKeyBytes || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return invalid("%s must be UTF-8 text of at most %d bytes, without NUL", field[0], maxKeyBytes)
		}
	}
	return nil
}

// ValidID reports whether id can name a task.
func ValidID(id string) bool {
	return strings.TrimSpace(id) != "" && utf8.ValidString(id) &&
		utf8.RuneCountInString(id) <= maxIDCharacters && !strings.ContainsFunc(id, unicode.IsControl)
}

// OrderKey is the key whose tasks end in order, or nil if the record's key ties the task to no other.
func OrderKey(task *docmeshv1.Task, recordKey []byte) []byte {
	if len(recordKey) == 0 || task.GetOrderKey() == "" && string(recordKey) == task.GetTaskId() {
		return nil
	}
	return recordKey
}

func invalid(format string, args ...any) error { return fault.New(fault.InvalidTask, format, args...) }
