package fields

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	byCarrier = "fields:\n  who:\n    labels: [Carrier]\n"
	byDriver  = "fields:\n  who:\n    labels: [Driver]\n"
)

func who(library *Library) string {
	return values(library.Extract("test", flowing("Carrier: Swift\nDriver: Ash")))["who"]
}

func TestBizTypeWithoutRules(t *testing.T) {
	library, err := Open("")
	require.NoError(t, err)
	for _, bizType := range []string{"", "memo", "../shipped/invoice", "invoice.yaml", "\x00"} {
		assert.Zero(t, library.Extract(bizType, flowing("Total: $5.00")), bizType)
		assert.Empty(t, library.Version(bizType), bizType)
		_, ok := Shipped(bizType)
		assert.False(t, ok, bizType)
	}
	assert.NotEmpty(t, library.Version("Invoice "))
	assert.Equal(t, library.Version("invoice"), library.Extract("invoice", flowing()).Version)
}

func TestUsersFileReplacesOrExtendsTheShippedOne(t *testing.T) {
	library := open(t, "")
	doc := flowing("Carrier: Swift\nInvoice no: 7\nTotal: 5.00\nTo settle: 4.00\nConsignee\nName: Elm Stores")
	shippedVersion := library.Version("invoice")

	path := writeRules(t, library.dir, "invoice.yaml", byCarrier)
	require.NoError(t, library.Reload())
	assert.Equal(t, map[string]string{"who": "Swift"}, values(library.Extract("invoice", doc)))
	assert.NotEqual(t, shippedVersion, library.Version("invoice"))

	writeRules(t, library.dir, "invoice.yaml", byCarrier+"  total: {labels: To settle}\nsections: {buyer: Consignee}\nextends: invoice")
	require.NoError(t, library.Reload())
	assert.Equal(t, map[string]string{"who": "Swift", "invoice_number": "7", "total": "4.00", "buyer_name": "Elm Stores"}, values(library.Extract("invoice", doc)))

	require.NoError(t, os.Remove(path))
	require.NoError(t, library.Reload())
	assert.Equal(t, shippedVersion, library.Version("invoice"))
}

func TestMistakeKeepsTheLastGoodRules(t *testing.T) {
	library := open(t, byCarrier)
	version := library.Version("test")
	path := writeRules(t, library.dir, "test.yaml", byDriver+"    colour: red\n")
	writeRules(t, library.dir, "other.yml", byDriver)

	for range 2 {
		require.ErrorContains(t, library.Reload(), path+`:4: unknown key "colour"`)
		assert.Equal(t, "Swift", who(library))
		assert.Equal(t, version, library.Version("test"))
	}
	assert.NotEmpty(t, library.Version("other"), "a good file is not held up")
	_, err := Open(library.dir)
	require.ErrorContains(t, err, path+":4:")
	require.ErrorContains(t, Check(library.dir), path+":4:")

	writeRules(t, library.dir, "test.yaml", byDriver)
	require.NoError(t, library.Reload())
	assert.Equal(t, "Ash", who(library))

	require.NoError(t, os.RemoveAll(library.dir))
	require.ErrorIs(t, library.Reload(), os.ErrNotExist)
	assert.Equal(t, "Ash", who(library))
}

func TestHalfWrittenFileIsNotUsed(t *testing.T) {
	library := open(t, byCarrier)
	writeRules(t, library.dir, "test.yaml", "extends: invoice\n")
	library.settle = func() { writeRules(t, library.dir, "test.yaml", "extends: invoice\n"+byDriver) }

	require.NoError(t, library.Reload())
	assert.Equal(t, "Swift", who(library))
	require.NoError(t, library.Reload())
	assert.Equal(t, "Ash", who(library))
}

func TestConfigMapSwapWhileExtracting(t *testing.T) {
	library := open(t, "")
	publish := func(generation, content string) {
		require.NoError(t, os.Mkdir(filepath.Join(library.dir, generation), 0o700))
		writeRules(t, filepath.Join(library.dir, generation), "test.yaml", content)
		require.NoError(t, os.Symlink(generation, filepath.Join(library.dir, "..data_tmp")))
		require.NoError(t, os.Rename(filepath.Join(library.dir, "..data_tmp"), filepath.Join(library.dir, "..data")))
	}
	publish("..1", byCarrier)
	require.NoError(t, os.Symlink("..data/test.yaml", filepath.Join(library.dir, "test.yaml")))
	writeRules(t, library.dir, ".#test.yaml", "an editor's lock: [")
	require.NoError(t, library.Reload())

	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 50 {
				assert.Contains(t, []string{"Swift", "Ash"}, who(library))
				assert.NoError(t, library.Reload())
			}
		})
	}
	publish("..2", byDriver)
	readers.Wait()
	require.NoError(t, library.Reload())
	assert.Equal(t, "Ash", who(library))
}

func TestTwoFilesForOneBizType(t *testing.T) {
	library := open(t, byCarrier)
	writeRules(t, library.dir, "Test.yml", byDriver)
	require.ErrorContains(t, library.Reload(), `both hold the rules for "test"`)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(byCarrier)
	require.NoError(t, err)
	for _, content := range []string{"\ufeff" + byCarrier, strings.ReplaceAll(byCarrier, "\n", "\r\n"), wide, "---\n" + byCarrier + "---\n"} {
		assert.Equal(t, "Swift", who(open(t, content)))
	}
}

func TestCheckNamesEveryMistakeWithItsLine(t *testing.T) {
	for content, want := range map[string][]string{
		"":                                                 {":1: the file is empty"},
		"date_order: day_first":                            {":1: there are no fields"},
		byCarrier + "   pick: last\n":                      {":4: not valid YAML"},
		"fields:\n\twho: {}":                               {":2: not valid YAML: found character that cannot start any token; indent with spaces"},
		byCarrier + `    pattern: "\d"`:                    {":4: not valid YAML: found unknown escape character; put a pattern in 'single quotes'"},
		byCarrier + "# \xba\xcf\xcd\xac\n":                 {":4: not valid YAML: invalid leading UTF-8 octet (value: 186); save the file as UTF-8"},
		byCarrier + "---\n" + byDriver:                     {":4: a second YAML document"},
		byCarrier + "  who: {labels: Driver}":              {`:4: "who" is already given on line 2`},
		"fields:\n  total: {required: true}":               {":2: nothing says how to find total"},
		"fields:\n  who:\n    labels：[承运人]":                {`:3: want "key: value" lines here`},
		"fields:\n  who: {labels: [司机，承运人]}":               {":2: \"司机，承运人\" holds punctuation"},
		"extends: invoice\nfields:\n  total: {type: date}": {":3: total is of type amount in the shipped rules"},
		`extends: invoices
feilds: {}
fields:
  fee:
    type: money
    required: maybe
    pattern: '(\d'
    labels:
    data: ram:ID
  day: {type: date, labels: Day, pick: largest}
  who:
    find:
      - look: below
      - {labels: Name, section: buyer}
checks:
  - day = nothing
  - day > 5
  - day + day = day
  - day
  - {tolerance: lots}
hints: [day = 2024-01-01]`: {
			`:1: "invoices" is not one of contract, invoice`, `:2: unknown key "feilds"`, `:5: "money" is not one of`, ":6: want true or false",
			":7: error parsing regexp", `:8: "labels" has no value`, `:9: "ram:ID" is no path`, ":10: day: pick: largest needs type: amount",
			":13: who: give labels or a pattern", ":13: who: look needs labels", `:14: there is no section "buyer"`, `:16: "nothing" is no field`,
			":17: 5 is of type amount", ":18: only amounts can be added", ":19: a rule compares two sides", ":20: want a number", ":20: give a rule",
			":21: a hint adds",
		},
	} {
		path := writeRules(t, t.TempDir(), "test.yaml", content)
		err := Check(path)
		require.Error(t, err, content)
		lines := strings.Split(err.Error(), "\n")
		require.Len(t, lines, len(want), err.Error())
		for i, line := range lines {
			assert.Contains(t, line, path+want[i])
		}
	}
}

func TestExamplesInTheManualAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/rules.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		assert.NoError(t, Check(writeRules(t, t.TempDir(), "example.yaml", string(example[1]))))
	}
}
