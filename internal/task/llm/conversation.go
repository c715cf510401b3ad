package llm

import (
	"errors"
	"slices"
	"strings"
)

const (
	askToContinue = "Continue."
	askForJSON    = "Reply with one JSON object, and nothing else."
)

var errNoUser = errors.New("there is nothing from a user to answer: give userInput, or messages with the role user and their text in message")

// conversation is all that a model is sent.
type conversation struct {
	messages []message
	// condensed counts the turns that a summary stands for.
	condensed int
}

// converse puts the turns after the opening messages, and adds what a model needs to answer them.
func (d *dialogue) converse(opening []message, turns []turn) (conversation, error) {
	turns = slices.DeleteFunc(slices.Clone(turns), func(t turn) bool { return len(t.messages) == 0 })
	var c conversation
	if d.PreviousResponseID != "" {
		c.messages = awaitedResults(turns, d.PreviousResponseID)
		turns = slices.DeleteFunc(turns, func(t turn) bool { return t.own })
	}
	c.messages = append(c.messages, slices.DeleteFunc(opening, message.empty)...)
	if d.mustCondense(c.messages, turns) {
		c.condensed = len(turns) - keptTurns
		c.messages, turns = append(c.messages, summary(turns[:c.condensed])), turns[c.condensed:]
	}
	for _, t := range turns {
		c.messages = append(c.messages, t.messages...)
	}
	if !slices.ContainsFunc(c.messages, func(m message) bool { return m.role == roleUser }) {
		return c, errNoUser
	}
	if c.messages[len(c.messages)-1].role != roleUser {
		c.messages = append(c.messages, message{role: roleUser, text: askToContinue})
	}
	if d.JSONOutput && !slices.ContainsFunc(c.messages, mentionsJSON) {
		c.messages = append(c.messages, message{role: roleUser, text: askForJSON})
	}
	return c, nil
}

// awaitedResults returns the results of a response's calls. The provider has the rest, and refuses to go on without those.
func awaitedResults(turns []turn, responseID string) []message {
	for _, t := range slices.Backward(turns) {
		if t.own && t.responseID == responseID && len(t.messages[0].calls) > 0 {
			last := map[string]int{}
			var results []message
			for _, m := range t.messages[1:] { // the provider knows only its own ids, so each gets its last attempt
				m.answers.id = m.answers.original
				if i, seen := last[m.answers.id]; seen {
					results[i] = m
				} else {
					last[m.answers.id], results = len(results), append(results, m)
				}
			}
			return results
		}
	}
	return nil
}

func mentionsJSON(m message) bool {
	return m.role == roleUser && strings.Contains(strings.ToLower(m.text), "json")
}
