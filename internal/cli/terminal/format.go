package terminal

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Time shows epoch milliseconds in the local zone, and 0 as nothing.
func Time(epochMillis int64) string {
	if epochMillis == 0 {
		return ""
	}
	return time.UnixMilli(epochMillis).Format("2006-01-02 15:04:05 MST")
}

// Took shows the time between two epoch milliseconds, or nothing if either is unset.
func Took(start, end int64) string {
	if start == 0 || end == 0 {
		return ""
	}
	took := time.Duration(max(end-start, 0)) * time.Millisecond
	switch {
	case took < time.Second:
		return fmt.Sprintf("%dms", took.Milliseconds())
	case took < time.Minute:
		return took.Round(100 * time.Millisecond).String()
	default:
		return took.Round(time.Second).String()
	}
}

// Count gives "1 error" or "2 errors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// ShellWord quotes text for a command that the user may paste into a shell.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
