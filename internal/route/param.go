package route

import (
	"math"

	"github.com/attacca-engine/attacca/internal/base/slice"
)

// ParamKind is how a parameter is parsed.
type ParamKind int

// The kinds of parameter.
const (
	TextParam ParamKind = iota
	FlagParam
	NumberParam
	EnumParam
	ListParam
)

// MaxList bounds the values of a list parameter, a batch of polled tasks and the look-ups of one request.
const MaxList = 5000

// Param declares a parameter of the query or, if the path has a variable of its name, that variable.
type Param struct {
	Name             string
	Kind             ParamKind
	InPath, Required bool
	Stored           bool     // the store keeps it as a name, so it must be fit for one
	PageSize         bool     // High is the setting --max-page
	Default          Value    // when absent or empty
	Low, High        int64    // of a number
	Choices          []string // of an enum or, in any case, of a list's values
}

func (p Param) apply(r *Route) { r.Params = append(r.Params, p) }

// Value is a parsed parameter. A flag is the number 0 or 1.
type Value struct {
	Given  bool
	Text   string
	Number int64
	List   []string
}

// The usual parameters of a page, and of a search.
var (
	Start    = Count("start", 0)
	Size     = PageSize("size", 100, 0)
	FreeText = TextOr("freeText", "*")
)

// Text declares any text.
func Text(name string) Param { return Param{Name: name} }

// TextOr declares text with a default.
func TextOr(name, absent string) Param { return Param{Name: name, Default: Value{Text: absent}} }

// StoredName declares text that the store keeps as a name.
func StoredName(name string) Param { return Param{Name: name, Stored: true} }

// List declares texts, repeated or with commas between them.
func List(name string) Param { return Param{Name: name, Kind: ListParam} }

// ListOf declares a List of some of the choices.
func ListOf[T ~string](name string, choices []T) Param {
	return Param{Name: name, Kind: ListParam, Choices: slice.Strings(choices)}
}

// Enum declares one of the choices.
func Enum[T ~string](name string, absent T, choices []T) Param {
	return Param{Name: name, Kind: EnumParam, Default: Value{Text: string(absent)}, Choices: slice.Strings(choices)}
}

// Flag declares true or false.
func Flag(name string, absent bool) Param {
	p := Param{Name: name, Kind: FlagParam}
	if absent {
		p.Default.Number = 1
	}
	return p
}

// Number declares a whole number from low to high.
func Number(name string, absent, low, high int64) Param {
	return Param{Name: name, Kind: NumberParam, Default: Value{Number: absent}, Low: low, High: high}
}

// Int declares a number of 32 bits.
func Int(name string, absent int64) Param { return Number(name, absent, math.MinInt32, math.MaxInt32) }

// Count declares an Int that is not negative.
func Count(name string, absent int64) Param { return Number(name, absent, 0, math.MaxInt32) }

// Time declares milliseconds since 1970, up to latest.
func Time(name string, latest int64) Param { return Number(name, 0, 0, latest) }

// PageSize declares a number from low to --max-page.
func PageSize(name string, absent, low int64) Param {
	return Param{Name: name, Kind: NumberParam, Default: Value{Number: absent}, Low: low, PageSize: true}
}

// Required makes a request without the parameter invalid.
func Required(p Param) Param {
	p.Required = true
	return p
}
