package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMistakeThatOnlyTheGatewayCanSeeIsExplained(t *testing.T) {
	p := setup(t)
	file := p.write("a.txt", "a")
	assert.Contains(t, p.ok("submit", "--biz-type", "invoce", file).notes, `no rules for business type "invoce", only for: contract, invoice`)
	assert.NotContains(t, p.ok("submit", "--biz-type", "Invoice", file).notes, "no rules")

	inGBK := p.run("search", "\xba\xcf\xcd\xac")
	assert.Equal(t, exitUsage, inGBK.exit)
	assert.Contains(t, inGBK.notes, "not UTF-8")

	p.ok("submit", "--batch", "trial", file)
	p.ok("delete", "--batch", "trial", "--yes")
	again := p.run("submit", "--batch", "trial", "--json", file)
	assert.Equal(t, exitFailure, again.exit)
	assert.Equal(t, []any{"FAILED"}, column(again.lines(t), "status"))
	assert.Contains(t, again.notes, "name another with --batch")
}
