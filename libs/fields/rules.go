package fields

import (
	"crypto/sha256"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/docmesh/docmesh/libs/document"
)

type ruleSet struct{ version string }

func compile(file ruleFile) (*ruleSet, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(file.content, &root); err != nil {
		return nil, fmt.Errorf("%s: %w", file.path, err)
	}
	return &ruleSet{version: fmt.Sprintf("%.6x", sha256.Sum256(file.content))}, nil
}

func (r *ruleSet) extract(*document.Document) Result { return Result{Version: r.version} }
