package fields

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// decoder reads YAML nodes and goes on after a mistake, so that all are reported at once.
type decoder struct {
	path     string
	mistakes []mistake
}

type mistake struct {
	line int
	text string
}

// keys says what to do with the value of each key that a mapping may have.
type keys map[string]func(*yaml.Node)

func (d *decoder) fail(line int, format string, args ...any) {
	d.mistakes = append(d.mistakes, mistake{max(line, 1), fmt.Sprintf(format, args...)})
}

func (d *decoder) err() error {
	slices.SortStableFunc(d.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	var all []error
	for _, m := range slices.Compact(d.mistakes) {
		all = append(all, fmt.Errorf("%s:%d: %s", d.path, m.line, m.text))
	}
	return errors.Join(all...)
}

// root returns the file's one document, or nil after a mistake.
func (d *decoder) root(content []byte) *yaml.Node {
	var root *yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		err := stream.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			d.failSyntax(err, content)
			return nil
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if root != nil {
			d.fail(document.Line, `a second YAML document starts here: remove the "---"`)
			return nil
		}
		root = document.Content[0]
	}
	if root == nil {
		d.fail(1, `the file is empty: give "fields" or "extends"`)
	}
	return root
}

func (d *decoder) failSyntax(err error, content []byte) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		d.fail(1, "not valid YAML: %v", err)
		return
	}
	line, advice := syntax.Mark.Line, ""
	switch {
	case syntax.Stage == yaml.ReaderStage:
		line = 1 + bytes.Count(content[:min(syntax.Mark.Index, len(content))], []byte("\n"))
		advice = "; save the file as UTF-8"
	case strings.Contains(syntax.Message, "escape"):
		advice = "; put a pattern in 'single quotes'"
	case strings.Contains(syntax.Message, "mapping values"):
		advice = "; check the indentation, and that each key here and above ends in a plain colon and a plain space"
	case strings.Contains(syntax.Message, "cannot start any token"):
		advice = "; indent with spaces, not tabs, and quote text that starts with @, % or `"
	case syntax.ContextMark.Line > 0 && syntax.ContextMark.Line != line:
		advice = fmt.Sprintf(" (%s that starts on line %d)", syntax.ContextMsg, syntax.ContextMark.Line)
	}
	d.fail(line, "not valid YAML: %s%s", syntax.Message, advice)
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// entries visits a mapping in the file's order.
func (d *decoder) entries(node *yaml.Node, visit func(key, value *yaml.Node)) {
	if node = resolve(node); node.Kind != yaml.MappingNode {
		d.fail(node.Line, `want "key: value" lines here, each with a plain colon and a space after it`)
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := resolve(pair[0])
		if line, twice := seen[key.Value]; twice {
			d.fail(key.Line, "%q is already given on line %d", key.Value, line)
			continue
		}
		seen[key.Value] = key.Line
		visit(key, resolve(pair[1]))
	}
}

func (d *decoder) mapping(node *yaml.Node, known keys) {
	d.entries(node, func(key, value *yaml.Node) {
		switch read, ok := known[key.Value]; {
		case !ok:
			d.fail(key.Line, "unknown key %q: use one of %s", key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case isNull(value):
			d.fail(key.Line, "%q has no value", key.Value)
		default:
			read(value)
		}
	})
}

// list visits the items of a list. A single item needs no brackets.
func (d *decoder) list(node *yaml.Node, visit func(*yaml.Node)) {
	if node.Kind != yaml.SequenceNode {
		visit(node)
		return
	}
	if len(node.Content) == 0 {
		d.fail(node.Line, "the list is empty")
	}
	for _, item := range node.Content {
		visit(resolve(item))
	}
}

func (d *decoder) text(node *yaml.Node) (string, bool) {
	if node.Kind != yaml.ScalarNode || isNull(node) || node.Value == "" {
		d.fail(node.Line, `want text here; put it in 'single quotes' if it holds any of : # [ ] { }`)
		return "", false
	}
	return node.Value, true
}

func (d *decoder) flag(node *yaml.Node) bool {
	var flag bool
	if err := node.Decode(&flag); err != nil {
		d.fail(node.Line, "want true or false, not %q", node.Value)
	}
	return flag
}

func (d *decoder) count(node *yaml.Node) int {
	n, err := strconv.Atoi(node.Value)
	if err != nil || n < 1 {
		d.fail(node.Line, "want a whole number from 1, not %q", node.Value)
	}
	return n
}

func oneOf[T ~string](d *decoder, node *yaml.Node, options ...T) T {
	names := make([]string, len(options))
	for i, option := range options {
		if names[i] = string(option); strings.EqualFold(names[i], node.Value) {
			return option
		}
	}
	d.fail(node.Line, "%q is not one of %s", node.Value, strings.Join(names, ", "))
	return ""
}
