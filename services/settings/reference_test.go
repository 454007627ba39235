package settings_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/config"
	"github.com/docmesh/docmesh/services/settings"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/configuration.md")

const (
	page    = "../../docs/configuration.md"
	heading = "## Reference\n"
)

// zeroUnits matches the end of a duration such as 5m0s.
var zeroUnits = regexp.MustCompile(`(\dh)0m0s$|(\dm)0s$`)

func TestNoTwoSettingsShareAPathOrAVariable(t *testing.T) {
	var names []string
	for _, setting := range config.List(new(settings.Default())) {
		for _, name := range []string{setting.Path, setting.Variable} {
			assert.False(t, slices.Contains(names, name), name)
			names = append(names, name)
		}
	}
}

func TestTheReferenceDescribesEverySetting(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var reference strings.Builder
	section := ""
	for _, setting := range config.List(new(settings.Default())) {
		assert.NotEmpty(t, setting.Doc, setting.Path)
		group, _, nested := strings.Cut(setting.Path, ".")
		if !nested {
			group = "General"
		}
		if group != section {
			section = group
			fmt.Fprintf(&reference, "\n### %s\n\n| Setting | Variable | Default | Meaning |\n|---|---|---|---|\n", section)
		}
		value := zeroUnits.ReplaceAllString(setting.Value(), "$1$2")
		if value != "" {
			value = "`" + value + "`"
		}
		fmt.Fprintf(&reference, "| `%s` | `%s` | %s | %s |\n", setting.Path, setting.Variable, value, setting.Doc)
	}

	text, err := os.ReadFile(page)
	require.NoError(t, err)
	introduction, written, _ := strings.Cut(string(text), heading)
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(introduction+heading+reference.String()), 0o600))
		return
	}
	assert.Equal(t, reference.String(), written, "run `go test ./services/settings -update`")
}
