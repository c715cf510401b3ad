package llm

import (
	"fmt"
	"strings"
)

const (
	keptTurns     = 5
	bytesPerToken = 3.5
	// A summary has a clipped line for each of its last messages.
	lineRunes, summaryLines = 160, 100
)

// windows are the sizes of well-known models' contexts in tokens, by the start of their names. The first match counts.
var windows = []struct {
	prefix string
	tokens int64
}{
	{"gpt-5", 400_000}, {"gpt-4.1", 1_000_000}, {"gpt-4o", 128_000}, {"gpt-4-turbo", 128_000}, {"gpt-3.5", 16_000},
	{"o1", 200_000}, {"o3", 200_000}, {"o4", 200_000}, {"claude", 200_000}, {"gemini", 1_000_000},
	{"grok", 131_000}, {"sonar", 128_000}, {"mistral-large", 128_000},
}

// window is 0 if it is not known.
func (d *dialogue) window() int64 {
	if d.ContextWindow > 0 {
		return d.ContextWindow
	}
	name := strings.ToLower(d.Model[strings.LastIndex(d.Model, "/")+1:])
	for _, known := range windows {
		if strings.HasPrefix(name, known.prefix) {
			return known.tokens
		}
	}
	return 0
}

func (d *dialogue) mustCondense(opening []message, turns []turn) bool {
	if len(turns) <= keptTurns {
		return false
	}
	bytes, cutOff := 0, false
	for _, m := range opening {
		bytes += m.bytes()
	}
	for _, t := range d.Tools {
		bytes += len(t.Name) + len(t.Description) + len(t.InputSchema)
	}
	for _, t := range turns {
		bytes += t.bytes
		if t.own {
			cutOff = t.cutOff
		}
	}
	window := d.window()
	return cutOff || window > 0 && float64(bytes)/bytesPerToken > float64(window-d.maxTokens())
}

// summary stands for some turns. It is made without a model, so it is the same each time.
func summary(turns []turn) message {
	var lines []string
	first := len(turns)
	for ; first > 0 && len(lines) < summaryLines; first-- {
		lines = append(linesOf(turns[first-1]), lines...)
	}
	if lines = lines[max(len(lines)-summaryLines, 0):]; first > 0 {
		lines = append([]string{fmt.Sprintf("(%d earlier turns are left out)", first)}, lines...)
	}
	return message{role: roleUser, text: "The earlier conversation, shortened:\n" + strings.Join(lines, "\n")}
}

func linesOf(t turn) (lines []string) {
	add := func(label, text string) {
		clipped := fmt.Sprintf("%.*s", lineRunes, text)
		if len(clipped) < len(text) {
			clipped += "..."
		}
		lines = append(lines, label+": "+strings.Join(strings.Fields(clipped), " "))
	}
	for _, m := range t.messages {
		switch {
		case m.role == roleTool:
			add(fmt.Sprintf("%s(%.*s)", m.answers.name, lineRunes/2, m.answers.argumentText()), m.text)
		case m.text != "":
			add(m.role, m.text)
		}
	}
	return lines
}
