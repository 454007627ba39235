package task_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/task"
)

func TestJSONIsReadAsProducersWriteIt(t *testing.T) {
	t.Parallel()
	for _, value := range []string{
		`{"taskId": "任务", "storageKey": "a.pdf", "fileSize": 12}`,
		"\uFEFF\r\n {\"taskId\": \"任务\",\r\n\"storageKey\": \"a.pdf\", \"fileSize\": 12}\r\n",
		`{"task_id": "\u4efb\u52a1", "storage_key": "a.pdf", "file_size": "12"}`,
		`{"taskId": "任务", "storageKey": "a.pdf", "fileSize": 1.2e1, "sha256": null, "bizType": "", "version": 1, "more": [{}]}`,
		`{"taskId": "任务", "storageKey": "a.pdf", "fileSize": 12, "priority": "HIGH"}`,
		`{"taskId": "任务", "storageKey": "a.pdf", "fileSize": 12, "priority": 5}`,
		`{"taskId": "任务", "priority": {"level": 1}, "storageKey": "a.pdf", "fileSize": 12}`,
	} {
		decoded, err := task.Decode(nil, []byte(value))
		require.NoError(t, err, value)
		assert.Equal(t, []any{"任务", "a.pdf", int64(12)}, []any{decoded.GetTaskId(), decoded.GetStorageKey(), decoded.GetFileSize()})
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	t.Parallel()
	for value, cause := range map[string]string{
		``:                                  "taskId is required",
		`["a"]`:                             "neither",
		`{"taskId": "a", "storageKey": "b"`: "JSON cannot be read",
		`{"taskId": 1, "priority": 5}`:      "taskId",
		`{"taskId": "a"}`:                   "storageKey is required",
		`{"taskId": "` + strings.Repeat("长", 65) + `", "storageKey": "b"}`: "64 characters",
		`{"taskId": "a\u0000", "storageKey": "b"}`:                         "control character",
		`{"taskId": "a", "storageKey": "s3://bucket/b"}`:                   "not a URL",
		`{"taskId": "a", "storageKey": "../bucket/b"}`:                     `".."`,
		`{"taskId": "a", "storageKey": "b", "fileName": "\u0000"}`:         "fileName",
		`{"taskId": "a", "storageKey": "b", "sha256": "abc"}`:              "sha256",
		`{"taskId": "a", "storageKey": "b", "fileSize": -1}`:               "fileSize",
		`{"taskId": "a", "storageKey": "b", "orderKey": "not the key"}`:    "record's key",
		`{"taskId": "a", "storageKey": "b", "version": 2}`:                 "version 2",
		`{"taskId": {"new": "shape"}, "version": 3}`:                       "version 3",
	} {
		_, err := task.Decode([]byte("key"), []byte(value))
		assert.True(t, fault.Is(err, fault.InvalidTask), value)
		assert.ErrorContains(t, err, cause, value)
	}
}
