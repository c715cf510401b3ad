package definition

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// A server shows a task's input to every viewer, but files and diffs travel further. So what looks like a credential there is hidden too.

var credentialKey = regexp.MustCompile(`(?i)(?:^|[-_])(?:authorization|password|(?:api|private|secret)[-_]?key|(?:client)?secret|(?:access|api|auth|refresh)[-_]?token)$`)

// shortestCredential spares words such as "none".
const shortestCredential = 8

// hideText hides the text of a member if it looks like a credential, and otherwise a URL's password.
func hideText(key, text string) string {
	if len(text) >= shortestCredential && !strings.Contains(text, "${") && credentialKey.MatchString(key) {
		return conceal.Stars
	}
	if hidden := conceal.URL(text); strings.Count(hidden, "${") == strings.Count(text, "${") {
		return hidden
	}
	return text
}

func isHidden(key, text string) bool {
	return strings.Contains(text, conceal.Stars) && hideText(key, strings.Replace(text, conceal.Stars, dummy, 1)) == text
}

// mapTexts changes the strings of a value in place. A string's place names the items of lists, so that it outlasts the addition of a task.
func mapTexts(value any, place, key string, change func(place, key, text string) string) any {
	switch value := value.(type) {
	case string:
		return change(strings.TrimPrefix(place, "."), key, value)
	case []any:
		seen := map[string]bool{}
		for i, item := range value {
			name := cmp.Or(jsonv.Text(item, "taskReferenceName"), jsonv.Text(item, "name"))
			if name == "" || seen[name] {
				name += "#" + strconv.Itoa(i)
			}
			seen[name] = true
			value[i] = mapTexts(item, place+"["+name+"]", "", change)
		}
	case *jsonv.Object:
		for key, member := range value.Clone().All() {
			if key != "callbacks" { // package conceal's
				value.Set(key, mapTexts(member, place+"."+key, key, change))
			}
		}
	}
	return value
}

func hidePayloads(value any) any {
	return mapTexts(value, "", "", func(_, key, text string) string { return hideText(key, text) })
}

// restorePayloads gives a document the hidden texts that the stored one has in the same places.
func restorePayloads(document, stored []byte) ([]byte, error) {
	value, err := jsonv.Decode(document)
	old, unreadable := jsonv.Decode(stored)
	if err = cmp.Or(err, unreadable); err != nil {
		return nil, err
	}
	known := map[[2]string]string{}
	mapTexts(old, "", "", func(place, key, text string) string {
		known[[2]string{place, hideText(key, text)}] = text
		return text
	})
	mapTexts(value, "", "", func(place, key, text string) string {
		if !isHidden(key, text) {
			return text
		}
		whole, isStored := known[[2]string{place, text}]
		if !isStored {
			err = fmt.Errorf("%s has %s, which stands for a hidden value, but none is stored there: give it as ${workflow.secrets.NAME}", place, conceal.Stars)
		}
		return whole
	})
	return jsonv.Encode(value), err
}

// SpeltCredential returns the place of a text in a payload that looks like a credential, or "".
func (d *Definition) SpeltCredential() (found string) {
	data, _ := d.hidden()
	value, _ := jsonv.Decode(data)
	mapTexts(value, "", "", func(place, key, text string) string {
		if hideText(key, text) != text {
			found = cmp.Or(found, place)
		}
		return text
	})
	return found
}
