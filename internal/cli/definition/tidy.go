package definition

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// YAML returns the definition as a person would write it: without defaults, what the server sets, or credentials.
func (d *Definition) YAML() ([]byte, error) { return d.yaml(nil) }

// yaml also masks the values of some keys.
func (d *Definition) yaml(masked []string) ([]byte, error) {
	data, err := d.hidden()
	if err != nil {
		return nil, err
	}
	value, err := jsonv.Decode(jsonv.MaskEncoded(data, masked))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d, err)
	}
	whole := hidePayloads(value).(*jsonv.Object)
	if d.Kind == Agent { // its config is stored as it was written
		return document.YAML(whole), nil
	}
	tidy := withoutDefaults(whole, d.Kind.Type(), d.Kind.defaults())
	for _, key := range whole.Keys() { // the keys tell the kind, so some may have to stay
		if kindOf(tidy) == d.Kind {
			break
		}
		if _, has := tidy.Get(key); !has && slices.Contains(d.Kind.marks, key) {
			member, _ := whole.Get(key)
			tidy.Set(key, member)
		}
	}
	return document.YAML(tidy), nil
}

// defaults also has those that the server fills in on saving.
func (k *Kind) defaults() *jsonv.Object {
	return cached(k, func() any {
		d, _ := k.Decode([]byte("{}"))
		return k.unstamped(d.Value)
	})
}

func defaultsOf(t reflect.Type) *jsonv.Object {
	return cached(t, func() any { return wire.Default(t) })
}

var knownDefaults sync.Map

func cached(key any, fresh func() any) *jsonv.Object {
	if known, ok := knownDefaults.Load(key); ok {
		return known.(*jsonv.Object)
	}
	data, _ := wire.Encode(fresh())
	value, _ := jsonv.Decode(data)
	object, _ := jsonv.AsObject(value)
	knownDefaults.Store(key, object)
	return object
}

// lastKeys follow the settings, which would be lost below a long list of tasks.
var lastKeys = []string{"tasks", "outputParameters", "ownerApp", "createdBy", "updatedBy"}

func withoutDefaults(object *jsonv.Object, t reflect.Type, defaults *jsonv.Object) *jsonv.Object {
	tidy, fields := jsonv.NewObject(), wire.Fields(t)
	keys := object.Keys()
	slices.SortStableFunc(keys, func(a, b string) int { return slices.Index(lastKeys, a) - slices.Index(lastKeys, b) })
	for _, key := range keys {
		member, _ := object.Get(key)
		if usual, has := defaults.Get(key); !has || !bytes.Equal(jsonv.Encode(member), jsonv.Encode(usual)) {
			tidy.Set(key, tidied(member, fields[key].Type))
		}
	}
	return tidy
}

// tidied walks a value beside the type that it was encoded from. Payloads stay as they are.
func tidied(value any, t reflect.Type) any {
	t = wire.Shape(t)
	switch value := value.(type) {
	case []any:
		for i := 0; t != nil && t.Kind() == reflect.Slice && i < len(value); i++ {
			value[i] = tidied(value[i], t.Elem())
		}
	case *jsonv.Object:
		if t != nil && t.Kind() == reflect.Struct {
			return withoutDefaults(value, t, defaultsOf(t))
		}
		if t != nil && t.Kind() == reflect.Map {
			for key, member := range value.Clone().All() {
				value.Set(key, tidied(member, t.Elem()))
			}
		}
	}
	return value
}
