package diagnosis

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// fewest bounds the findings of one kind, since the rest would say the same.
const fewest = 3

// Rounded keeps of a duration what a reader cares about.
func Rounded(duration time.Duration) time.Duration {
	switch {
	case duration >= 10*time.Second:
		return duration.Round(time.Second)
	case duration >= time.Second:
		return duration.Round(100 * time.Millisecond)
	case duration >= 10*time.Millisecond:
		return duration.Round(time.Millisecond)
	default:
		return duration.Round(10 * time.Microsecond)
	}
}

// say formats a sentence, with its durations rounded.
func say(format string, args ...any) string {
	for i, arg := range args {
		if duration, ok := arg.(time.Duration); ok {
			args[i] = Rounded(duration)
		}
	}
	return fmt.Sprintf(format, args...)
}

func join(names []string) string { return strings.Join(names, ", ") }

// section is the stage's name in the settings.
func section(stage Stage) string { return strings.ReplaceAll(stage.Stage, "-", "_") }

var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:-]*$`)

// word quotes an argument of a suggested command, since a task's id comes from outside and the command will be pasted.
func word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	quoted := "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	if strings.HasPrefix(text, "-") {
		return "-- " + quoted
	}
	return quoted
}
