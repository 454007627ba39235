package fields

import (
	"regexp"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fields/internal/page"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

var pathSyntax = regexp.MustCompile(`^/?((?:[\pL\d_.-]+/)*@?[\pL\d_.-]+)(?:\[@([\pL\d_.-]+)=['"]?([^\]'"]+)['"]?\])?$`)

// dataPath is the end of an XML path, with an attribute that its element must have.
type dataPath struct{ suffix, attribute, equals string }

func parseDataPath(text string) (dataPath, bool) {
	match := pathSyntax.FindStringSubmatch(text)
	if match == nil {
		return dataPath{}, false
	}
	return dataPath{match[1], match[2], match[3]}, true
}

func (p dataPath) matches(data []document.Datum, i int) bool {
	path := data[i].Path
	if before, ok := strings.CutSuffix(path, p.suffix); !ok || before != "" && !strings.HasSuffix(before, "/") {
		return false
	}
	// An element's attributes come straight before its value.
	for i--; p.attribute != "" && i >= 0; i-- {
		name, ok := strings.CutPrefix(data[i].Path, path+"/@")
		if !ok {
			break
		}
		if name == p.attribute {
			return data[i].Value == p.equals
		}
	}
	return p.attribute == ""
}

// stated returns the values that the file carries for a field, under the first path that has any.
func (f *field) stated(data []document.Datum) []candidate {
	var found []candidate
	for _, path := range f.data {
		for i, datum := range data {
			if len(found) == keptCandidates || !path.matches(data, i) {
				continue
			}
			if v, ok := f.kind.fromData(datum.Value); ok {
				found = append(found, candidate{Value: v, page: datum.Page, box: datum.Box, rank: rank{order: len(found)}})
			}
		}
		if len(found) > 0 {
			break
		}
	}
	// A tag ties a value to its place, while the attached XML repeats it without one.
	for _, path := range f.data {
		for i, datum := range data {
			if len(found) == 0 || datum.Page == 0 || !path.matches(data, i) {
				continue
			}
			v, ok := f.kind.fromData(datum.Value)
			if at := slices.IndexFunc(found, func(c candidate) bool { return ok && c.page == 0 && v.Means(c.text()) }); at >= 0 {
				found[at].page, found[at].box = datum.Page, datum.Box
			}
		}
	}
	return found
}

func (k kind) fromData(text string) (value.Value, bool) {
	text = strings.Join(strings.Fields(text), " ")
	if read := k.reader(); read != nil {
		v, ok := read(page.Normalize(text))
		return v.Narrow(value.DecimalPoint), ok
	}
	return value.Of(text, len(text)), text != ""
}
