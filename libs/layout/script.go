package layout

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Unspaced reports whether r belongs to a script that is written without spaces: Chinese or Japanese.
func Unspaced(r rune) bool {
	return r >= 0x2E80 && (r < 0x3130 || r >= 0x3190 && r < 0xA000 || r >= 0xF900 && r < 0xFB00 ||
		r >= 0xFE10 && r < 0xFE70 || r >= 0xFF00 && r < 0xFFF0 || r >= 0x20000 && r < 0x40000)
}

// wide reports whether r takes a full em.
func wide(r rune) bool { return Unspaced(r) || r >= 0xAC00 && r < 0xD7A4 }

// length measures text in half ems.
func length(text string) int {
	n := 0
	for _, r := range text {
		if n++; wide(r) {
			n++
		}
	}
	return n
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// between is what separates two parts of one sentence.
func between(before, after string) string {
	if Unspaced(lastRune(before)) || Unspaced(firstRune(after)) {
		return ""
	}
	return " "
}

// joinLines makes running text of the lines of a paragraph or a cell.
func joinLines(lines []string) string {
	if len(lines) == 1 {
		return lines[0]
	}
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteString(between(lines[i-1], line))
		}
		text.WriteString(line)
	}
	return text.String()
}

const bullets = "•◦▪▫■□●○◆◇➢➤►▶✓✔‣⁃·∙–-*"

// listMarker splits the bullet or number off the first line of a list item.
func listMarker(text string) (marker, rest string, found bool) {
	first := firstRune(text)
	if !unicode.IsLetter(first) && !unicode.IsDigit(first) && strings.ContainsRune(bullets, first) {
		marker, rest = text[:utf8.RuneLen(first)], text[utf8.RuneLen(first):]
		// A dash, dot or star is a bullet only before a space.
		return marker, strings.TrimSpace(rest), rest == "" || rest[0] == ' ' || !strings.ContainsRune("·∙–-*", first)
	}
	number := strings.TrimLeft(text, "(（")
	rest = strings.TrimLeft(number, "0123456789一二三四五六七八九十")
	if len(rest) == len(number) && len(number) > 1 && number[0] >= 'a' && number[0] <= 'z' && number[1] == ')' {
		rest = number[1:]
	}
	digits := utf8.RuneCountInString(number[:len(number)-len(rest)])
	closer, size := utf8.DecodeRuneInString(rest)
	if digits == 0 || digits > 3 || !strings.ContainsRune(".)）、．", closer) {
		return "", text, false
	}
	rest = rest[size:]
	return text[:len(text)-len(rest)], strings.TrimSpace(rest), rest == "" || rest[0] == ' ' || closer > 0x7f && !unicode.IsDigit(firstRune(rest)) || Unspaced(firstRune(rest))
}
