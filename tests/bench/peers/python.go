package peers

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// pythonPeer is a library with a driver in Python.
type pythonPeer struct {
	program, script string
	from            install.Package
	// version is that of the first of the package's pins, unless it is set.
	version string
	// always holds what both choices need, such as where the models are.
	always settings
	// shortcuts make a second tuned choice, which gives up something that docmesh does.
	shortcuts settings
	// libraries is a folder in which it finds shared libraries.
	libraries string
	// tuning and env are the tuned choice. It also runs one process for each core.
	tuning settings
	env    []string
	// language is as in driver.
	language func(file) string
	// heavy peers take seconds over a page. Each replica then has a core to itself, which
	// bounds its threads, and no request waits behind another.
	heavy bool
}

func (p pythonPeer) contenders(o measure.Options) []contender {
	changes := append([]string{"a process for each core"}, p.tuning.quoted()...)
	for _, variable := range p.env {
		changes = append(changes, "`"+variable+"`")
	}
	depth := 2
	if p.heavy {
		depth = 1
	}
	replicated := driver{replicas: o.Cores, depth: depth, pinned: p.heavy, env: p.env}
	choices := []contender{
		p.contender(o, defaults, "one process", driver{replicas: 1, depth: depth}, nil),
		p.contender(o, tuned, strings.Join(changes, ", "), replicated, p.tuning),
	}
	if p.shortcuts != nil {
		choices = append(choices, p.contender(o, "tuned further", "also "+strings.Join(p.shortcuts.quoted(), ", "), replicated, p.tuning.with(p.shortcuts)))
	}
	return choices
}

func (p pythonPeer) contender(o measure.Options, choice, about string, d driver, tuning settings) contender {
	c := contender{program: p.program, version: p.version, choice: choice, settings: about}
	if c.version == "" {
		c.version = pinned(p.from, "")
	}
	if p.libraries != "" {
		d.env = append(slices.Clip(d.env), "LD_LIBRARY_PATH="+p.libraries)
	}
	c.start = func(ctx context.Context, warmUp []file) (session, error) {
		dir, err := o.Cache.Ensure(ctx, p.from)
		if err != nil {
			return nil, err
		}
		d.args, d.language = []string{filepath.Join(dir, "bin", "python"), p.script, p.always.with(tuning).String()}, p.language
		return d.start(ctx, o.Scratch, warmUp)
	}
	return c
}

// pinned is the version in the first pin, Python's aside, that starts with prefix.
func pinned(p install.Package, prefix string) string {
	pin := p.Pins[slices.IndexFunc(p.Pins, func(pin string) bool {
		return strings.HasPrefix(pin, prefix) && !strings.HasPrefix(pin, "python=")
	})]
	return pin[strings.LastIndexAny(pin, "=:")+1:]
}

// settings are what a Python driver hands to its library.
type settings map[string]any

func (s settings) String() string {
	encoded, _ := json.Marshal(s) // They are plain values.
	return string(encoded)
}

func (s settings) with(more settings) settings {
	merged := settings{}
	maps.Copy(merged, s)
	maps.Copy(merged, more)
	return merged
}

func (s settings) quoted() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		list = append(list, fmt.Sprintf("`%s=%v`", name, s[name]))
	}
	return list
}
