// Package workload makes the files and messages of a chaos run, and says what must become of each.
// The files are the same for every seed; the seed decides the messages.
package workload

import (
	"bytes"
	"crypto/sha256"
	"fmt"
)

// What the pipeline and its object store must be set up with.
const (
	// MaxFileBytes is the limit on a file's size.
	MaxFileBytes = 1 << 20
	// StrictRules is the rule file of StrictBizType, which every document breaks.
	StrictRules   = "fields:\n  permit: {type: identifier, labels: [Permit no], required: true}\n"
	StrictBizType = "strict"
	// Objects under FlakyFolder fail for a while, and those under UnreadableFolder for ever.
	FlakyFolder      = "flaky"
	UnreadableFolder = "unreadable"
)

// Task is a valid task, and the status and error code that it must end with.
type Task struct {
	ID, StorageKey, BizType string
	// Size and SHA256 are what the message may state.
	Size   int
	SHA256 string

	Status, Code string
}

// Readable reports whether the task must end with text.
func (t Task) Readable() bool { return t.Status != "FAILED" }

// Workload is the tasks, and the objects by their keys.
type Workload struct {
	Tasks   []Task
	Objects map[string][]byte
}

// kind is one sort of task.
type kind struct {
	folder, extension string
	// make is nil where the object is missing.
	make          maker
	bizType, code string
	// misstate, if set, makes the task lie about its file.
	misstate func(*Task)
}

var (
	ordinary = []kind{
		{folder: "text", extension: "txt", make: plainText},
		{folder: "word", extension: "docx", make: word, bizType: "contract"},
		{folder: "pdf", extension: "pdf", make: textPDF, bizType: "contract"},
	}
	scans = []kind{
		{folder: "mixed", extension: "pdf", make: mixedPDF},
		{folder: "scan", extension: "png", make: scan},
		{folder: "scan", extension: "png", make: scan},
	}
	bad = []kind{
		{folder: "empty", extension: "pdf", make: literal(""), code: "empty"},
		{folder: "broken", extension: "pdf", make: brokenPDF, code: "corrupt"},
		{folder: "locked", extension: "pdf", make: lockedPDF, code: "encrypted"},
		{folder: "program", extension: "pdf", make: program, code: "unsupported"},
		{folder: "oversized", extension: "txt", make: oversized, code: "too_large"},
		{folder: "missing", extension: "pdf", code: "not_found"},
		{folder: UnreadableFolder, extension: "txt", make: plainText, code: "retries_exhausted"},
		{folder: "wrong-hash", extension: "txt", make: plainText, code: "checksum_mismatch", misstate: func(t *Task) { t.SHA256 = hash(nil) }},
		{folder: "wrong-size", extension: "txt", make: plainText, code: "checksum_mismatch", misstate: func(t *Task) { t.Size++ }},
	}
	flaky    = kind{folder: FlakyFolder, extension: "txt", make: plainText}
	rejected = kind{folder: "strict", extension: "txt", make: plainText, bizType: StrictBizType, code: "rule_failed"}
	long     = kind{folder: "long", extension: "txt", make: longText}
)

// deckSize is how many tasks it takes to give every stage work. Messages keeps decks together,
// so that any stretch of the feed has a scan, a retry and a dead letter.
const deckSize = 40

func kindOf(deck, place int) kind {
	switch {
	case place == 0:
		return scans[deck%len(scans)]
	case place <= 2:
		return bad[(2*deck+place)%len(bad)]
	case place == 3:
		return flaky
	case place == 4:
		return rejected
	case place == 5 && deck%25 == 0:
		return long
	default:
		return ordinary[place%len(ordinary)]
	}
}

// New makes at least the given number of tasks.
func New(tasks int) (*Workload, error) {
	w := &Workload{Objects: map[string][]byte{}}
	for deck := 0; len(w.Tasks) < tasks; deck++ {
		for place := range deckSize - 1 {
			if err := w.add(kindOf(deck, place)); err != nil {
				return nil, err
			}
		}
		// The last task of a deck shares its file with another.
		twin := w.Tasks[deck*deckSize+deck%(deckSize-1)]
		twin.ID = w.nextID()
		w.Tasks = append(w.Tasks, twin)
	}
	return w, nil
}

// nextID is all digits, which OCR cannot take for letters.
func (w *Workload) nextID() string { return fmt.Sprint(700000 + len(w.Tasks)) }

func (w *Workload) add(k kind) error {
	task := Task{ID: w.nextID(), BizType: k.bizType, Code: k.code, Status: "FAILED"}
	task.StorageKey = fmt.Sprintf("%s/%s.%s", k.folder, task.ID, k.extension)
	switch k.code {
	case "":
		task.Status = "SUCCESS"
	case rejected.code:
		task.Status = "REJECTED"
	}
	if k.make != nil {
		var file bytes.Buffer
		if err := k.make(&file, task.ID); err != nil {
			return fmt.Errorf("make %s: %w", task.StorageKey, err)
		}
		w.Objects[task.StorageKey] = file.Bytes()
		task.Size, task.SHA256 = file.Len(), hash(file.Bytes())
	}
	if k.misstate != nil {
		k.misstate(&task)
	}
	w.Tasks = append(w.Tasks, task)
	return nil
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
