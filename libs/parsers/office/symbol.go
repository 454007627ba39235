package office

import "strings"

// SymbolFont is a font that draws signs in the place of letters. The zero value is any other font.
type SymbolFont int

const (
	greekSymbols SymbolFont = iota + 1
	wingdings
	wingdings2
)

// SymbolFontNamed returns the symbol font of that name.
func SymbolFontNamed(name string) SymbolFont {
	switch {
	case strings.EqualFold(name, "Symbol"):
		return greekSymbols
	case strings.EqualFold(name, "Wingdings"):
		return wingdings
	case strings.EqualFold(name, "Wingdings 2"):
		return wingdings2
	}
	return 0
}

// signs lists, for each font, runs of signs by the code of the first. Of the pictorial fonts
// it holds those that carry meaning in forms and lists.
var signs = map[SymbolFont]map[rune]string{
	greekSymbols: {
		0x20: " !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
		0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
		0xF1: "〉∫",
	},
	wingdings: {
		0x20: " ", 0x28: "☎✆✉", 0x4A: "☺☺☹", 0x6C: "●❍■☐☐☐☐", 0x78: "☒", 0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
		0xA1: "○○○◉◎", 0xA8: "☐", 0xAB: "★", 0xDF: "←→↑↓", 0xE7: "←→↑↓", 0xEF: "⇦⇨⇧⇩⇔", 0xFB: "✗✓☒☑",
	},
	wingdings2: {0x20: " ", 0x2A: "☐", 0x4F: "✗✓☒☑☒☒", 0x69: "⓪①②③④⑤⑥⑦⑧⑨⑩", 0x98: "●○", 0xA2: "■☐"},
}

const privateUse = 0xF000

// Sign returns what the font draws for a character, which Office may have moved to the
// private use area. A picture without a meaning becomes a bullet.
func (f SymbolFont) Sign(r rune) rune {
	code := r
	if r&^0xFF == privateUse {
		code -= privateUse
	}
	if f == 0 && (r == privateUse+0xB7 || r == privateUse+0xA7) {
		return '•' // Word's two usual bullets outlive the name of their font
	}
	if f == 0 || code < ' ' || code > 0xFF {
		return r
	}
	for first, run := range signs[f] {
		if characters := []rune(run); code >= first && int(code-first) < len(characters) {
			return characters[code-first]
		}
	}
	return '•'
}

// MovedSign is Sign for PowerPoint, where the font applies only to the private use area.
func (f SymbolFont) MovedSign(r rune) rune {
	if r&^0xFF != privateUse {
		return r
	}
	return f.Sign(r)
}

// Signs is Sign for each character.
func (f SymbolFont) Signs(text string) string { return strings.Map(f.Sign, text) }

// CheckBox shows a form's check box.
func CheckBox(checked bool) string {
	if checked {
		return "☒"
	}
	return "☐"
}

// Choice shows a form's drop-down list.
func Choice(entries []string, chosen int) string {
	if chosen < 0 || chosen >= len(entries) {
		return ""
	}
	return entries[chosen]
}
