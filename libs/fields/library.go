// Package fields finds typed values in a document by the rules of its bizType.
package fields

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
)

//go:embed shipped/*.yaml
var shipped embed.FS

// shippedRules are compiled on first use, which spares a command that needs none a fifth of its start.
var shippedRules = func() map[string]func() *ruleSet {
	byName := map[string]func() *ruleSet{}
	for _, name := range shippedNames() {
		byName[name] = sync.OnceValue(func() *ruleSet {
			content, _ := Shipped(name)
			rules, err := compile(ruleFile{name + ".yaml", content})
			if err != nil {
				panic(err) // They are part of the program, and its tests use them all.
			}
			return rules
		})
	}
	return byName
}()

// settleTime is how long changed files must stay as they are before they count: the first half of
// a file that is being written is often a valid file.
const settleTime = 200 * time.Millisecond

// Library holds the rules of every bizType. It is safe for concurrent use.
type Library struct {
	dir    string
	settle func()
	rules  atomic.Pointer[map[string]func() *ruleSet]

	// reloading guards the folder's last content and the mistakes found in it.
	reloading sync.Mutex
	files     map[string]ruleFile
	mistakes  error
}

// Result is what the rules of one bizType found in one document.
type Result struct {
	// Fields holds the fields that were found or are ambiguous.
	Fields map[string]document.Field
	// Version identifies the rules that were used. It is empty when there are none.
	Version string
	// Rejection is set, with the code rule_failed, when a required field or a check fails.
	Rejection *fault.Error
}

type ruleFile struct {
	path    string
	content []byte
}

// Open loads the shipped rules and the files BIZTYPE.yaml in dir, which may be empty.
// The error lists every mistake with its file and line.
func Open(dir string) (*Library, error) {
	library := &Library{dir: dir, settle: func() { time.Sleep(settleTime) }}
	library.rules.Store(&shippedRules)
	files, err := readFolder(dir)
	if err != nil {
		return nil, err
	}
	if err := library.install(files); err != nil {
		return nil, err
	}
	return library, nil
}

// Reload picks up changes to the folder. A file with a mistake keeps its last good rules, and the
// same error is returned until the file is put right.
func (l *Library) Reload() error {
	l.reloading.Lock()
	defer l.reloading.Unlock()

	files, err := readFolder(l.dir)
	if err != nil {
		return err
	}
	if sameFiles(files, l.files) {
		return l.mistakes
	}
	l.settle()
	again, err := readFolder(l.dir)
	if err != nil {
		return err
	}
	if !sameFiles(files, again) {
		return l.mistakes
	}
	return l.install(files)
}

// Extract applies the rules of bizType to doc. Without rules the result is empty.
func (l *Library) Extract(bizType string, doc *document.Document) Result {
	rules := l.rulesOf(bizType)
	if rules == nil {
		return Result{}
	}
	return rules.extract(doc)
}

// BizTypes lists the business types that have rules.
func (l *Library) BizTypes() []string {
	rules := *l.rules.Load()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(rules)), func(name string) bool { return rules[name]() == nil })
}

// Version changes whenever the rules of bizType do. It is empty when there are none.
func (l *Library) Version(bizType string) string {
	if rules := l.rulesOf(bizType); rules != nil {
		return rules.version
	}
	return ""
}

// Check reports every mistake in a rule file, or in the rule files of a folder, one a line.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		_, err := Open(path)
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read rules: %w", err)
	}
	_, err = compile(ruleFile{path, content})
	return err
}

// Shipped returns the text of the shipped rules for a bizType.
func Shipped(name string) ([]byte, bool) {
	content, err := shipped.ReadFile("shipped/" + name + ".yaml")
	return content, err == nil
}

func shippedNames() []string {
	paths, _ := fs.Glob(shipped, "shipped/*.yaml") // fails only on a malformed pattern
	for i, path := range paths {
		paths[i] = bizTypeOf(path)
	}
	return paths
}

func (l *Library) rulesOf(bizType string) *ruleSet {
	if rules := (*l.rules.Load())[strings.ToLower(strings.TrimSpace(bizType))]; rules != nil {
		return rules()
	}
	return nil
}

func (l *Library) install(files map[string]ruleFile) error {
	next := maps.Clone(shippedRules)
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		rules, err := compile(files[name])
		if err != nil {
			mistakes = append(mistakes, err)
			rules = l.rulesOf(name)
		}
		next[name] = func() *ruleSet { return rules }
	}
	l.rules.Store(&next)
	l.files, l.mistakes = files, errors.Join(mistakes...)
	return l.mistakes
}

// readFolder returns the rule files by bizType. It follows links and leaves out hidden names,
// which is how Kubernetes mounts a ConfigMap and how editors keep their drafts.
func readFolder(dir string) (map[string]ruleFile, error) {
	files := map[string]ruleFile{}
	if dir == "" {
		return files, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("read rules: %w", err)
	}
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if strings.HasPrefix(entry.Name(), ".") || extension != ".yaml" && extension != ".yml" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("read rules: %w", err)
		}
		name := bizTypeOf(path)
		if other, taken := files[name]; taken {
			return nil, fmt.Errorf("%s and %s both hold the rules for %q: remove one", other.path, path, name)
		}
		files[name] = ruleFile{path, content}
	}
	return files, nil
}

func bizTypeOf(path string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
}

func sameFiles(a, b map[string]ruleFile) bool {
	return maps.EqualFunc(a, b, func(x, y ruleFile) bool { return bytes.Equal(x.content, y.content) })
}
