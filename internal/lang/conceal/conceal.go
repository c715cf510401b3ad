// Package conceal hides the credentials that callbacks and alert rules spell out, in header values and in a URL's
// password, and puts them back when what was shown is saved.
package conceal

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Stars stands for a hidden value.
const Stars = "***"

var (
	// onlySecrets matches a value that spells out at most a scheme, as "Bearer ${workflow.secrets.chat}" does.
	onlySecrets = regexp.MustCompile(`^(?:[A-Za-z]+ )?(?:\$\{workflow\.secrets\.[^{}]*\}:?)+$`)
	// password is not read by net/url, which refuses a URL that holds an expression.
	password = regexp.MustCompile(`^([A-Za-z]+://[^/?#:]*:)([^/?#]+)@`)
)

// holderKeys are where a definition or a start request stands inside another document.
var holderKeys = []string{
	"workflowDef", "workflowDefinition", "subWorkflowDefinition", "startWorkflow", "startWorkflowRequest", "start_workflow", "start",
}

// JSON hides the credentials in a document or a list of them. It returns the same bytes if there are none.
func JSON(document []byte) []byte { return rewrite(document, hideAll) }

// Within is JSON for a part of a document, such as a payload or a task's definition.
func Within(part []byte) []byte {
	if value, changed := (rewriter{hideAll}).value(jsonv.Raw(part), elsewhere); changed {
		return jsonv.Encode(value)
	}
	return part
}

func hideAll(destination *jsonv.Object) *jsonv.Object {
	return mapValues(destination, func(_, value string) string { return hide(value) })
}

// URL hides a URL's password.
func URL(text string) string { return mapPassword(text, hide) }

func hide(value string) string {
	if value == "" || onlySecrets.MatchString(value) {
		return value
	}
	return Stars
}

// Restore fills in a document's hidden values from the stored one. A value goes only to the
// URL that it was stored with, or whoever may save could have it sent to a receiver of their own.
func Restore(document, stored []byte) (restored []byte, err error) {
	// Callbacks that share a URL are told apart by the endings that they are for.
	type slot struct{ url, name, on string }
	slots := func(destination *jsonv.Object, name string) (exact, loose slot) {
		on, _ := destination.Get("on")
		loose = slot{url: URL(jsonv.Text(destination, "url")), name: strings.ToLower(name)}
		return slot{loose.url, loose.name, string(jsonv.Encode(on))}, loose
	}
	known := map[slot][]string{}
	rewrite(stored, func(destination *jsonv.Object) *jsonv.Object {
		return mapValues(destination, func(name, value string) string {
			if exact, loose := slots(destination, name); hide(value) == Stars {
				known[exact], known[loose] = append(known[exact], value), append(known[loose], value)
			}
			return value
		})
	})
	restored = rewrite(document, func(destination *jsonv.Object) *jsonv.Object {
		return mapValues(destination, func(name, value string) string {
			if value != Stars {
				return value
			}
			exact, loose := slots(destination, name)
			for _, values := range [][]string{known[exact], known[loose]} {
				if len(slices.Compact(slices.Clone(values))) == 1 {
					return values[0]
				}
			}
			err = fault.Invalid("the %.100s for %.200s is %s, which stands for a hidden value, but no one value is stored for that URL: give the real one",
				name, loose.url, Stars)
			return value
		})
	})
	return restored, err
}

func mapPassword(text string, change func(string) string) string {
	match := password.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	return match[1] + change(match[2]) + "@" + text[len(match[0]):]
}

// mapValues changes a destination's password and header values. It returns the same object if all stay.
func mapValues(destination *jsonv.Object, change func(name, value string) string) *jsonv.Object {
	changed := destination
	set := func(key string, value any) {
		changed = changed.Clone()
		changed.Set(key, value)
	}
	target := jsonv.Text(destination, "url")
	if mapped := mapPassword(target, func(value string) string { return change("password", value) }); mapped != target {
		set("url", mapped)
	}
	member, _ := destination.Get("headers")
	headers, _ := jsonv.AsObject(member)
	for _, name := range headers.Keys() {
		value := jsonv.Text(headers, name)
		if mapped := change("header "+name, value); mapped != value {
			headers = headers.Clone()
			headers.Set(name, mapped)
			set("headers", headers)
		}
	}
	return changed
}

// rewriter passes each callback and alert rule through change. They are known by their position, so a payload that merely looks like one stays.
type rewriter struct {
	change func(destination *jsonv.Object) *jsonv.Object
}

func rewrite(document []byte, change func(*jsonv.Object) *jsonv.Object) []byte {
	if !bytes.Contains(document, []byte(`"url"`)) {
		return document
	}
	if value, changed := (rewriter{change}).value(jsonv.Raw(document), root); changed {
		return jsonv.Encode(value)
	}
	return document
}

type position int

const (
	elsewhere position = iota
	root
	holder
	callback
)

// value copies only what leads to a change.
func (r rewriter) value(value any, at position) (rewritten any, changed bool) {
	if data, encoded := jsonv.Encoded(value); encoded && at == elsewhere && !bytes.Contains(data, []byte(`"callbacks"`)) {
		return value, false
	}
	switch opened := jsonv.Open(value).(type) {
	case []any:
		list := slices.Clone(opened)
		for i, item := range opened {
			if item, different := r.value(item, at); different {
				list[i], changed = item, true
			}
		}
		return list, changed
	case *jsonv.Object:
		object := r.object(opened, at)
		return object, object != opened
	}
	return value, false
}

func (r rewriter) object(object *jsonv.Object, at position) *jsonv.Object {
	isRule := at == root && jsonv.Text(object, "url") != ""
	if isRule || at == callback {
		return r.change(object)
	}
	rewritten := object
	for key, member := range object.All() {
		inner := elsewhere
		if key == "callbacks" && at != elsewhere {
			inner = callback
		} else if slices.Contains(holderKeys, key) {
			inner = holder
		}
		if member, changed := r.value(member, inner); changed {
			rewritten = rewritten.Clone()
			rewritten.Set(key, member)
		}
	}
	return rewritten
}
