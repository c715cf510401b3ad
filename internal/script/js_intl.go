package script

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/script/intl"
)

// formatter is an instance of one of Intl's classes.
type formatter interface{ Resolved() *jsonv.Object }

type makeFormatter func(locales []string, options intl.Options) (formatter, error)

func maker[T formatter](construct func([]string, intl.Options) (T, error)) makeFormatter {
	return func(locales []string, options intl.Options) (formatter, error) { return construct(locales, options) }
}

func dateMaker(shows intl.Shows) makeFormatter {
	return func(locales []string, options intl.Options) (formatter, error) {
		return intl.NewDateTimeFormat(locales, options, shows)
	}
}

var (
	intlClasses = map[string]makeFormatter{
		"DateTimeFormat": dateMaker(intl.Anything), "NumberFormat": maker(intl.NewNumberFormat), "Collator": maker(intl.NewCollator),
		"PluralRules": maker(intl.NewPluralRules), "ListFormat": maker(intl.NewListFormat), "RelativeTimeFormat": maker(intl.NewRelativeTimeFormat),
	}
	dateMethods = map[string]makeFormatter{
		"toLocaleString": dateMaker(intl.DateAndTime), "toLocaleDateString": dateMaker(intl.Date), "toLocaleTimeString": dateMaker(intl.Time),
	}
	// unsupportedInIntl are there only to throw their names.
	unsupportedInIntl = []string{"DisplayNames", "DurationFormat", "Locale", "Segmenter", "getCanonicalLocales", "supportedValuesOf"}
	unsupportedRanges = []string{"formatRange", "formatRangeToParts", "selectRange"}
)

// formatters spares a loop from making the same one for each item. A child evaluates one script at a time.
var formatters = map[string]formatter{}

// addLocales defines Intl, and replaces goja's toLocale and localeCompare methods, which ignore their arguments.
func (b *bridge) addLocales() {
	_ = b.vm.GlobalObject().DefineDataProperty("Intl", b.vm.NewDynamicObject(&intlNamespace{b, map[string]goja.Value{}}), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	for name, construct := range dateMethods {
		b.define(b.prototypeOf("Date"), name, func(call goja.FunctionCall) goja.Value {
			if math.IsNaN(call.This.ToFloat()) {
				return b.vm.ToValue("Invalid Date")
			}
			return b.vm.ToValue(b.format(b.formatter(name, construct, call.Argument(0), call.Argument(1)), call.This, nil).String())
		})
	}
	for _, class := range []string{"Number", "BigInt"} {
		b.define(b.prototypeOf(class), "toLocaleString", func(call goja.FunctionCall) goja.Value {
			return b.vm.ToValue(b.format(b.instance("NumberFormat", call.Argument(0), call.Argument(1)), call.This, nil).String())
		})
	}
	for _, list := range []*goja.Object{b.prototypeOf("Array"), b.prototypeOf("Int8Array").Prototype()} { // all typed arrays share that one
		b.define(list, "toLocaleString", b.listToLocaleString)
	}
	text := b.prototypeOf("String")
	b.define(text, "localeCompare", func(call goja.FunctionCall) goja.Value {
		collator := b.instance("Collator", call.Argument(1), call.Argument(2)).(*intl.Collator)
		return b.vm.ToValue(collator.Compare(call.This.String(), call.Argument(0).String()))
	})
	for name, upper := range map[string]bool{"toLocaleUpperCase": true, "toLocaleLowerCase": false} {
		b.define(text, name, func(call goja.FunctionCall) goja.Value {
			changed, err := intl.ChangeCase(call.This.String(), b.locales(call.Argument(0)), upper)
			b.throwIf(err)
			return b.vm.ToValue(changed)
		})
	}
}

func (b *bridge) prototypeOf(class string) *goja.Object {
	return b.vm.Get(class).ToObject(b.vm).Get("prototype").ToObject(b.vm)
}

func (b *bridge) define(object *goja.Object, name string, method func(goja.FunctionCall) goja.Value) {
	_ = object.DefineDataProperty(name, b.vm.ToValue(method), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // nothing is frozen yet
}

func (b *bridge) throwIf(err error) {
	if failed, ok := errors.AsType[*intl.Error](err); ok {
		panic(orThrow(b.vm.New(b.vm.Get(failed.Class), b.vm.ToValue(failed.Message))))
	}
}

func (b *bridge) listToLocaleString(call goja.FunctionCall) goja.Value {
	var texts []string
	for _, item := range b.itemsOf(call.This) {
		text := ""
		if !goja.IsUndefined(item) && !goja.IsNull(item) {
			method, ok := goja.AssertFunction(item.ToObject(b.vm).Get("toLocaleString"))
			if !ok {
				panic(b.vm.NewTypeError("an item has no method toLocaleString"))
			}
			text = orThrow(method(item, call.Arguments...)).String()
		}
		texts = append(texts, text)
	}
	return b.vm.ToValue(strings.Join(texts, ","))
}

func (b *bridge) itemsOf(iterable goja.Value) (items []goja.Value) {
	b.vm.ForOf(iterable, func(item goja.Value) bool {
		items = append(items, item)
		return true
	})
	return items
}

func (b *bridge) textsOf(iterable goja.Value) (texts []string) {
	if goja.IsUndefined(iterable) {
		return nil
	}
	return slice.Map(b.itemsOf(iterable), goja.Value.String)
}

func (b *bridge) locales(value goja.Value) []string {
	if object, ok := value.(*goja.Object); goja.IsUndefined(value) || ok && object.ClassName() == "Array" {
		return b.textsOf(value)
	}
	return []string{value.String()}
}

func (b *bridge) options(value goja.Value) intl.Options {
	if goja.IsUndefined(value) {
		return nil
	}
	object, options := value.ToObject(b.vm), intl.Options{}
	for _, name := range object.Keys() {
		switch member := object.Get(name); {
		case goja.IsUndefined(member):
		case goja.IsNumber(member):
			options[name] = member.ToFloat()
		case goja.IsNull(member):
			options[name] = nil
		case member.StrictEquals(b.vm.ToValue(member.ToBoolean())):
			options[name] = member.ToBoolean()
		default:
			options[name] = member.String()
		}
	}
	return options
}

func (b *bridge) instance(class string, locales, options goja.Value) formatter {
	return b.formatter(class, intlClasses[class], locales, options)
}

func (b *bridge) formatter(name string, construct makeFormatter, localesValue, optionsValue goja.Value) formatter {
	const mostKept = 16
	locales, options, key := b.locales(localesValue), b.options(optionsValue), name
	if locales != nil || options != nil {
		key = fmt.Sprintf("%s%q%#v", name, locales, options)
	}
	if formatters[key] == nil {
		made, err := construct(locales, options)
		b.throwIf(err)
		if len(formatters) == mostKept {
			clear(formatters)
		}
		formatters[key] = made
	}
	return formatters[key]
}

// format is formatToParts for every class that has one.
func (b *bridge) format(f formatter, value, unit goja.Value) (parts intl.Parts) {
	switch f := f.(type) {
	case *intl.DateTimeFormat:
		parts = f.Format(b.moment(value))
	case *intl.NumberFormat:
		parts = f.Format(b.decimal(value))
	case *intl.ListFormat:
		parts = f.Format(b.textsOf(value))
	case *intl.RelativeTimeFormat:
		var err error
		parts, err = f.Format(value.ToFloat(), unit.String())
		b.throwIf(err)
	}
	return parts
}

func (b *bridge) moment(value goja.Value) time.Time {
	const maxMillis = 8.64e15
	if goja.IsUndefined(value) {
		return now()
	}
	millis := value.ToFloat()
	if math.IsNaN(millis) || math.Abs(millis) > maxMillis {
		b.throwIf(&intl.Error{Class: "RangeError", Message: "Invalid time value: give a Date or its milliseconds"})
	}
	return time.UnixMilli(int64(millis))
}

func (b *bridge) decimal(value goja.Value) intl.Decimal {
	switch exact := b.exactOf(value); {
	case exact != "":
		return intl.FromText(string(exact), value.ToFloat())
	case goja.IsBigInt(value), goja.IsString(value):
		return intl.FromText(value.String(), b.vm.ToValue(value.String()).ToFloat())
	}
	return intl.FromFloat(value.ToFloat())
}

// intlNamespace makes a member of Intl only when it is asked for.
type intlNamespace struct {
	*bridge
	made map[string]goja.Value
}

func (n *intlNamespace) Get(name string) goja.Value {
	switch {
	case n.made[name] != nil:
	case intlClasses[name] != nil:
		n.made[name] = n.class(name)
	case slices.Contains(unsupportedInIntl, name):
		n.made[name] = n.vm.ToValue(func(goja.ConstructorCall) *goja.Object { panic(n.vm.NewTypeError("Intl.%s is not supported", name)) })
	}
	return n.made[name]
}

func (*intlNamespace) Has(name string) bool        { return intlClasses[name] != nil }
func (*intlNamespace) Keys() []string              { return nil }
func (*intlNamespace) Set(string, goja.Value) bool { return false }
func (*intlNamespace) Delete(string) bool          { return false }

func (b *bridge) class(name string) goja.Value {
	var class *goja.Object
	class = b.vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		object := call.This
		if call.NewTarget == nil {
			object = b.vm.CreateObject(class.Get("prototype").ToObject(b.vm))
		}
		b.defineMethods(object, b.instance(name, call.Argument(0), call.Argument(1)))
		return object
	}).ToObject(b.vm)
	b.define(class, "supportedLocalesOf", func(call goja.FunctionCall) goja.Value {
		return b.vm.NewArray(slice.Map(intl.Supported(b.locales(call.Argument(0))), func(tag string) any { return tag })...)
	})
	return class
}

// defineMethods binds them all, so that format and compare can be passed to map and sort.
func (b *bridge) defineMethods(object *goja.Object, f formatter) {
	b.define(object, "resolvedOptions", func(goja.FunctionCall) goja.Value { return b.toScript(f.Resolved()) })
	for _, name := range unsupportedRanges {
		b.define(object, name, func(goja.FunctionCall) goja.Value {
			panic(b.vm.NewTypeError("%s is not supported by this class", name))
		})
	}
	if dates, ok := f.(*intl.DateTimeFormat); ok {
		b.define(object, "formatRange", func(call goja.FunctionCall) goja.Value {
			return b.vm.ToValue(dates.FormatRange(b.moment(call.Argument(0).ToNumber()), b.moment(call.Argument(1).ToNumber())))
		})
	}
	switch f := f.(type) {
	case *intl.Collator:
		b.define(object, "compare", func(call goja.FunctionCall) goja.Value {
			return b.vm.ToValue(f.Compare(call.Argument(0).String(), call.Argument(1).String()))
		})
	case *intl.PluralRules:
		b.define(object, "select", func(call goja.FunctionCall) goja.Value { return b.vm.ToValue(f.Select(b.decimal(call.Argument(0)))) })
	default:
		b.define(object, "format", func(call goja.FunctionCall) goja.Value {
			return b.vm.ToValue(b.format(f, call.Argument(0), call.Argument(1)).String())
		})
		b.define(object, "formatToParts", func(call goja.FunctionCall) goja.Value {
			toScript := func(part intl.Part) any { return b.toScript(jsonv.NewObject("type", part.Type, "value", part.Value)) }
			return b.vm.NewArray(slice.Map(b.format(f, call.Argument(0), call.Argument(1)), toScript)...)
		})
	}
}
