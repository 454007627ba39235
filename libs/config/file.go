package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// quotedValue matches where the YAML library quotes the file, which may be at a secret. The line number is enough.
var quotedValue = regexp.MustCompile(" `[^`]*`| '[^']*'")

func loadFile(settings any, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var (
		documents []yaml.Node
		decoder   = yaml.NewDecoder(bytes.NewReader(data))
	)
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf(`%s (indent with spaces, not tabs, and follow each key with ":" and an ordinary space)`, quotedValue.ReplaceAllString(err.Error(), ""))
		}
		if document.Content[0].ShortTag() != "!!null" {
			documents = append(documents, *document.Content[0])
		}
	}
	switch len(documents) {
	case 0:
		return nil
	case 1:
		return loadGroup(List(settings), "", documents[0])
	default:
		return fmt.Errorf("line %d: a second YAML document begins: remove the --- before it", documents[1].Line)
	}
}

// loadGroup sets the settings whose paths start with prefix.
func loadGroup(settings []Setting, prefix string, group yaml.Node) error {
	var entries map[string]yaml.Node
	if err := group.Decode(&entries); err != nil {
		return fmt.Errorf("line %d: want a line `key: value` for each setting, once: %s", group.Line, quotedValue.ReplaceAllString(err.Error(), ""))
	}
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		path, node := prefix+key, entries[key]
		if node.Alias != nil {
			node = *node.Alias
		}
		if at := slices.IndexFunc(settings, func(s Setting) bool { return s.Path == path }); at >= 0 {
			if err := settings[at].setNode(node); err != nil {
				problems = append(problems, fmt.Errorf("line %d: %w", node.Line, err))
			}
		} else if slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.Path, path+".") }) {
			problems = append(problems, loadGroup(settings, path+".", node))
		} else {
			problems = append(problems, fmt.Errorf("line %d: there is no setting %q", node.Line, path))
		}
	}
	return errors.Join(problems...)
}

// setNode reads a single value as it would a variable, so that a number may be in quotes, as templates leave it.
func (s Setting) setNode(node yaml.Node) error {
	switch {
	case node.ShortTag() == "!!null":
		return nil
	case node.Kind == yaml.ScalarNode:
		return s.set(node.Value)
	case s.value.Kind() != reflect.Slice || node.Decode(s.value.Addr().Interface()) != nil:
		return fmt.Errorf("setting %s: want %s", s.Path, spelling(s.value.Type()))
	}
	return nil
}
