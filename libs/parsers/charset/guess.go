package charset

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/wlynxg/chardet/cda"
	"github.com/wlynxg/chardet/consts"
	"github.com/wlynxg/chardet/probe"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

// The guess rests on about sampleBytes, from the lines that are not ASCII.
const (
	sampleBytes  = 16 << 10
	contextBytes = 256
)

// Guess picks the likeliest encoding for bytes that are not valid UTF-8.
func Guess(data []byte) encoding.Encoding {
	// Of equal scores the first wins.
	probes := probe.NewCharSetGroupProbe(consts.AllLangFilter, []probe.Probe{
		probe.NewUTF8Probe(), probe.NewGB2312Probe(), probe.NewBig5Probe(), probe.NewSJISProbe(), windowsJapanese(),
		probe.NewEUCJPProbe(), western(),
	})
	lines := sample(data)
	if len(lines) == 0 {
		return Lookup("iso-2022-jp") // It is ASCII, apart from its escapes.
	}
	if !slices.ContainsFunc(lines, hasHighPair) {
		return charmap.Windows1252 // The probes would take the ’m of I’m for a common Japanese character.
	}
	// The probes abstain until they have seen four common characters, so a short text is shown again.
	const showings, convinced = 4, 0.75
	for i := range showings * len(lines) {
		if probes.Feed(lines[i%len(lines)]) == consts.FoundItProbingState || (i+1)%len(lines) == 0 && probes.GetConfidence() > convinced {
			break
		}
	}
	probes.GetConfidence() // It settles the choice.
	switch name := probes.CharSetName(); {
	case name == consts.UTF8:
		return unicode.UTF8
	case Lookup(name) != nil:
		return Lookup(name)
	}
	return charmap.Windows1252
}

func hasHighPair(line []byte) bool {
	for i := 1; i < len(line); i++ {
		if line[i-1]&line[i] >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// sample returns the first lines that are not ASCII.
func sample(data []byte) (lines [][]byte) {
	size := 0
	for line := range bytes.Lines(data) {
		if first := slices.IndexFunc(line, func(b byte) bool { return b >= utf8.RuneSelf }); first >= 0 {
			line = slices.Clip(line[max(0, first-contextBytes):min(len(line), first+sampleBytes)])
			if lines, size = append(lines, append(line, '\n')), size+len(line); size >= sampleBytes {
				break
			}
		}
	}
	return lines
}

// windowsJapanese admits the rows that Windows adds to Shift-JIS. They hold characters
// of common surnames, such as 髙, one of which would make the library's own probe give up.
func windowsJapanese() probe.Probe {
	model := probe.SjisSmModel()
	model.ClassTable[0xED], model.ClassTable[0xEE] = model.ClassTable[0xE0], model.ClassTable[0xE0]
	extended := probe.NewMultiByteCharSetProbe(consts.ShiftJis, consts.Japanese, consts.AllLangFilter,
		allKanji{cda.NewEUCJPDistributionAnalysis()}, probe.NewCodingStateMachine(model))
	return &extended
}

// allKanji looks characters up by their EUC-JP codes, as the library's count for Shift-JIS skips two in three.
type allKanji struct{ cda.Analyzer }

func (a allKanji) Feed(character []byte, size int) {
	if size == 2 {
		text, _ := japanese.ShiftJIS.NewDecoder().Bytes(character) // What it cannot read fails to encode.
		if code, err := japanese.EUCJP.NewEncoder().Bytes(text); err == nil && len(code) == 2 {
			a.Analyzer.Feed(code, size)
		}
	}
}

// western corrects the library, which takes ß for a capital and so rejects a list of German streets.
func western() probe.Probe {
	latin := probe.NewLatin1Probe()
	latin.Char2Class['ß'] = probe.ASO
	return latin
}
