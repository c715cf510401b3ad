package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	maxViolations = 100
	// maxObjects bounds the agents, tools, guardrails and messages of a config together.
	maxObjects = 5000
)

// reading is what the fields of one config share.
type reading struct {
	found   fault.Violations
	objects int
}

// fields reads one object of a config, and remembers which keys were asked for.
type fields struct {
	path   string
	object *jsonv.Object
	read   []string
	// refused is true if the whole object has been, so that its keys need not be.
	refused bool
	*reading
}

func (f *fields) refuse(key, format string, args ...any) {
	f.found.Need(len(f.found) >= maxViolations, strings.TrimSuffix(f.path+"."+key, "."), fmt.Sprintf(format, args...))
}

// get returns nil for a key that is absent or null.
func (f *fields) get(key string) any {
	f.read = append(f.read, key)
	if value, _ := f.object.Get(key); !jsonv.IsNull(value) {
		return jsonv.Open(value)
	}
	return nil
}

// typed reads a key whose value must be a T, which what names.
func typed[T any](f *fields, key, what string) T {
	value := f.get(key)
	asked, fits := value.(T)
	if value != nil && !fits {
		f.refuse(key, "must be %s", what)
	}
	return asked
}

func (f *fields) text(key string) string { return typed[string](f, key, "text") }

func (f *fields) flag(key string) bool { return typed[bool](f, key, "true or false") }

func (f *fields) members(key string) *jsonv.Object { return typed[*jsonv.Object](f, key, "an object") }

func (f *fields) required(key string) string {
	text := f.text(key)
	if strings.TrimSpace(text) == "" {
		f.refuse(key, "is required")
	}
	return text
}

// choice returns the first of the choices for a key that is absent.
func (f *fields) choice(key string, choices ...string) string {
	switch text := f.text(key); {
	case slices.Contains(choices, strings.ToLower(text)):
		return strings.ToLower(text)
	case text != "":
		f.refuse(key, "%.80q is not supported: use %s", text, strings.Join(choices, ", "))
	}
	return choices[0]
}

func (f *fields) number(key string, absent, least int64) int64 {
	const most = 1 << 30
	value := f.get(key)
	if value == nil {
		return absent
	}
	number, whole := jsonv.AsInt(value)
	if !whole || number < least || number > most {
		f.refuse(key, "must be a whole number from %d to %d", least, most)
	}
	return number
}

func (f *fields) texts(key string) (texts []string) {
	for i, item := range typed[[]any](f, key, "a list") {
		text, isText := jsonv.AsString(item)
		if !isText {
			f.refuse(fmt.Sprintf("%s[%d]", key, i), "must be text")
		}
		texts = append(texts, text)
	}
	return texts
}

// within reads an object, unless it is absent, and refuses the keys that read has not asked for.
func (f *fields) within(key string, read func(*fields)) {
	if object := f.members(key); object != nil {
		f.enter(key, object, read)
	}
}

// each is within for a list of objects.
func (f *fields) each(key string, read func(*fields)) {
	for i, item := range typed[[]any](f, key, "a list") {
		at := fmt.Sprintf("%s[%d]", key, i)
		if object, isObject := jsonv.AsObject(item); isObject {
			f.enter(at, object, read)
		} else {
			f.refuse(at, "must be an object")
		}
	}
}

func (f *fields) enter(key string, object *jsonv.Object, read func(*fields)) {
	inner := &fields{path: strings.TrimPrefix(f.path+"."+key, "."), object: object, reading: f.reading}
	if f.objects++; f.objects == maxObjects+1 {
		inner.refuse("", "the config has more than %d agents, tools, guardrails and messages", maxObjects)
	}
	if f.objects > maxObjects {
		return
	}
	read(inner)
	for key, value := range object.All() {
		if !inner.refused && !slices.Contains(inner.read, key) && !isBlank(value) {
			inner.refuse(fmt.Sprintf("%.80s", key), "is not supported")
		}
	}
}

// ignore accepts keys that only describe.
func (f *fields) ignore(keys ...string) { f.read = append(f.read, keys...) }

// forbid refuses the keys that are set, where they would have no effect.
func (f *fields) forbid(why string, keys ...string) {
	for _, key := range keys {
		if !isBlank(f.get(key)) {
			f.refuse(key, "is not supported %s", why)
		}
	}
}

// isBlank is true of what an SDK writes for a feature that is off.
func isBlank(value any) bool {
	return slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, string(jsonv.Encode(value)))
}
