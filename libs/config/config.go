// Package config fills a struct of settings from a YAML file and the environment, and checks it.
//
// A setting is a field with a `yaml` tag. Its variable is DOCMESH_ plus its path in capitals,
// unless an `env` tag names another. `doc` describes it, `min` and `oneof` bound it, and
// `secret` keeps its value out of errors.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Setting is one leaf of a settings struct.
type Setting struct {
	Path     string
	Variable string
	Doc      string
	value    reflect.Value
	tag      reflect.StructTag
}

// Load overrides the defaults in settings, a pointer to a struct, with the file at path
// (if not empty) and then with the environment.
func Load(settings any, path string) error {
	if path != "" {
		if err := loadFile(settings, path); err != nil {
			return fmt.Errorf("settings file %s: %w", path, err)
		}
	}
	var problems []error
	for _, setting := range List(settings) {
		if text := strings.TrimSpace(os.Getenv(setting.Variable)); text != "" {
			problems = append(problems, setting.set(text))
		}
		problems = append(problems, setting.check())
	}
	return errors.Join(problems...)
}

// List returns every setting in settings, a pointer to a struct, in the order declared.
func List(settings any) []Setting {
	return list(reflect.ValueOf(settings).Elem(), "")
}

func list(group reflect.Value, prefix string) (settings []Setting) {
	for field, value := range group.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case option == "inline":
			settings = append(settings, list(value, prefix)...)
		case name == "" || name == "-":
		case value.Kind() == reflect.Struct:
			settings = append(settings, list(value, prefix+name+".")...)
		default:
			variable := "DOCMESH_" + strings.ToUpper(strings.ReplaceAll(prefix+name, ".", "_"))
			settings = append(settings, Setting{
				Path: prefix + name, Variable: cmp.Or(field.Tag.Get("env"), variable), Doc: field.Tag.Get("doc"),
				value: value, tag: field.Tag,
			})
		}
	}
	return settings
}

// Value is the setting's present value, as the environment would spell it.
func (s Setting) Value() string {
	if s.value.Kind() == reflect.Slice {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(s.value.Interface()), "[]"), " ", ",")
	}
	return fmt.Sprint(s.value.Interface())
}

func (s Setting) set(text string) error {
	if s.value.Kind() == reflect.String {
		s.value.SetString(text)
		return nil
	}
	source := text
	if text == "0" && s.value.Type().Name() == "Duration" {
		source = "0s"
	}
	if s.value.Kind() == reflect.Slice {
		source = "[" + text + "]"
	}
	// The library would round a fraction down, and pass over a word such as null.
	var plain any
	err := errors.Join(yaml.Unmarshal([]byte(source), &plain), yaml.Unmarshal([]byte(source), s.value.Addr().Interface()))
	if number, isFloat := plain.(float64); err != nil || plain == nil || isFloat && s.value.CanInt() && number != float64(s.value.Int()) {
		return s.refuse(text, spelling(s.value.Type()))
	}
	return nil
}

func (s Setting) check() error {
	if choices := strings.Fields(s.tag.Get("oneof")); len(choices) > 0 && !slices.Contains(choices, s.Value()) {
		return s.refuse(s.Value(), "one of "+strings.Join(choices, ", "))
	}
	if least := s.tag.Get("min"); least != "" {
		bound := reflect.New(s.value.Type())
		if err := yaml.Unmarshal([]byte(least), bound.Interface()); err != nil {
			return fmt.Errorf("bound of %s: %w", s.Path, err)
		}
		if s.value.CanInt() && s.value.Int() < bound.Elem().Int() || s.value.CanFloat() && s.value.Float() < bound.Elem().Float() {
			return s.refuse(s.Value(), "at least "+least)
		}
	}
	return nil
}

func (s Setting) refuse(text, want string) error {
	if s.tag.Get("secret") != "" {
		text = "(hidden)"
	}
	return fmt.Errorf("setting %s (%s) is %q: want %s", s.Path, s.Variable, text, want)
}

func spelling(kind reflect.Type) string {
	switch {
	case kind.Kind() == reflect.Slice:
		return "a list with commas, each " + spelling(kind.Elem())
	case kind.Name() == "Duration":
		return "a duration such as 500ms, 30s or 24h"
	case kind.Kind() == reflect.String:
		return "one piece of text"
	case kind.Kind() == reflect.Bool:
		return "true or false"
	case kind.Kind() != reflect.Float32 && kind.Kind() != reflect.Float64:
		return "a whole number"
	default:
		return "a number"
	}
}
