package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matches decides as the store does, and checks that the keys would have let a match through.
func matches(t *testing.T, query Query, page string) bool {
	t.Helper()
	entry := new(Analyser).Entry(page)
	if slices.ContainsFunc(query.Required(), func(needle string) bool { return !strings.Contains(entry.Terms, needle) }) {
		return false
	}
	assert.Subset(t, entry.Keys, query.Keys())
	return true
}

func parse(t *testing.T, text string) Query {
	t.Helper()
	query, err := Parse(text)
	require.NoError(t, err)
	return query
}

func marked(snippet Snippet) (pieces []string) {
	for _, span := range snippet.Matches {
		pieces = append(pieces, string([]rune(snippet.Text)[span.Start:span.End]))
	}
	return pieces
}

func TestWhatMatches(t *testing.T) {
	for _, c := range []struct{ query, page, marks string }{
		{"税", "增值税发票", "税"},
		{"违约责任", "第八条 违约\n责任：", "违约\n责任"},
		{"甲方", "甲  方：北京", "甲  方"},
		{"合同法第三条", "依《合同法》第三条", "合同法》第三条"},
		{"中国", "其中。国家", ""},
		{"合同编号", "合同的编号，同编", ""},
		{"乙方，甲方", "甲方与乙方", "甲方|乙方"},
		{"“甲方，乙方”", "甲方,乙方", "甲方,乙方"},
		{"“甲方，乙方”", "乙方，甲方", ""},
		{"一", "\u2f00般", "\u2f00"},
		{"𠮷田", "😀𠮷\U000E0100田", "𠮷\U000E0100田"},
		{"terminate agreements", "Termination of this AGREEMENT", "Termination|AGREEMENT"},
		{"cat", "category concatenate", ""},
		{"cat dog", "a cat", ""},
		{`"net amount"`, "amount, net", ""},
		{`"to be or not`, "To be,\nor not to be", "To be,\nor not"},
		{"company", "the company’s", "company"},
		{"resume office", "re\u0301sume\u0301 oﬃ\u00adce", "re\u0301sume\u0301|oﬃ\u00adce"},
		{"acme", "Acme™", "Acme"},
		{"b1024", "编号Ｂ１０２４号", "Ｂ１０２４"},
		{"１０２４", "编号B-1024", "1024"},
		{"102", "编号B-1024", ""},
		{"INV-2024-001", "no. inv/2024/001", "inv/2024/001"},
		{"INV-2024-001", "INV-2024-002 INV-2023-001", ""},
		{"1234567.50", "¥1,234,567.50元", "1,234,567.50"},
		{"2024", "2023,2024", "2024"},
		{"ABC公司", "ABC 公司", "ABC 公司"},
		{"li@example.com", "<li@example.com>", "li@example.com"},
		{`a' | !b:* & %_ \ --`, "b a", "b|a"},
	} {
		query := parse(t, c.query)
		assert.Equal(t, c.marks != "", matches(t, query, c.page), "%s in %s", c.query, c.page)
		if c.marks != "" {
			assert.Equal(t, c.marks, strings.Join(marked(new(Analyser).Snippet(query, c.page)), "|"))
		}
	}
}

func TestQueriesThatAreRefused(t *testing.T) {
	var words []string
	for letter := range MaxPhrases + 1 {
		words = append(words, string(rune('一'+letter)))
	}
	for text, cause := range map[string]string{
		"": "nothing to search for", `"" ，%`: "nothing to search for", "\x00\xff": "nothing to search for",
		strings.Repeat("字", MaxQueryLength+1): "longer than", strings.Join(words, " "): "more than 32 words",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, cause)
	}
}

func TestSnippetShowsThePlaceWithMostPhrases(t *testing.T) {
	filler := strings.Repeat("其他内容 filler ", 100)
	page := "deposit " + filler + "the deposit 押金 is due " + filler + "押金"
	snippet := new(Analyser).Snippet(parse(t, "押金 deposit"), page)
	assert.Equal(t, []string{"deposit", "押金"}, marked(snippet))
	assert.InDelta(t, snippetBytes, len(snippet.Text), 20)
	assert.True(t, strings.HasPrefix(string([]rune(page)[snippet.Start:]), snippet.Text))
}

func TestAnyPieceOfAPageFindsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"合", "同", "，", "。", " ", "\n", " running ", " Ｂ12 ", "㈱", "½", "が", "😀", " 1,000 ", "-", strings.Repeat("—", 90)}
	for range 1000 {
		parts := make([]string, 1+random.IntN(150))
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		from := random.IntN(len(parts))
		page, quote := strings.Join(parts, ""), strings.Join(parts[from:min(len(parts), from+4)], "")
		query, err := Parse(`"` + quote + `"`)
		if err != nil {
			continue
		}
		require.True(t, matches(t, query, page), "%q in %q", quote, page)
		snippet := new(Analyser).Snippet(query, page)
		require.True(t, utf8.ValidString(snippet.Text))
		require.NotEmpty(t, marked(snippet), "%q in %q", quote, page)
	}
}

func FuzzSnippet(f *testing.F) {
	f.Add("合同 a", "a 合\n同")
	f.Add("absent", strings.Repeat("—", 300))
	f.Fuzz(func(t *testing.T, text, page string) {
		if query, err := Parse(text); err == nil {
			snippet := new(Analyser).Snippet(query, page)
			require.Contains(t, page, snippet.Text)
			require.True(t, !matches(t, query, page) || len(marked(snippet)) > 0)
		}
	})
}
