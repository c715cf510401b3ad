package player

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// match returns an error naming the first place where got lacks something of want. Objects may
// have more keys than wanted, unless exact.
func match(want, got any, place string, exact bool) error {
	gotList, gotIsList := got.([]any)
	switch want := want.(type) {
	case *jsonv.Object:
		if gotIsList && (member(want, "<length>") != nil || member(want, "<contains>") != nil) {
			return matchContents(want, gotList, place)
		}
		if got, ok := got.(*jsonv.Object); ok {
			return matchObject(want, got, place, exact)
		}
	case []any:
		if gotIsList && len(want) == len(gotList) {
			return matchItems(want, gotList, place, exact)
		}
	default:
		if ok, err := scalarMatches(want, got); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s: want %s, got %s", place, brief(want), brief(got))
}

func matchContents(want *jsonv.Object, got []any, place string) error {
	length := jsonv.Int(int64(len(got)))
	if err := match(memberOr(want, "<length>", length), length, place+".length", false); err != nil {
		return err
	}
	for _, item := range list(member(want, "<contains>")) {
		if !slices.ContainsFunc(got, func(candidate any) bool { return match(item, candidate, place, false) == nil }) {
			return fmt.Errorf("%s: no item matches %s in %s", place, brief(item), brief(got))
		}
	}
	return nil
}

func matchObject(want, got *jsonv.Object, place string, exact bool) error {
	if memberOr(want, "<exact>", exact) == true {
		for key := range got.All() {
			if _, wanted := want.Get(key); !wanted {
				return fmt.Errorf("%s: unexpected key %q", place, key)
			}
		}
	}
	for key, value := range want.All() {
		if key == "<exact>" {
			continue
		}
		found, ok := got.Get(key)
		if !ok && (exact || value != nil) {
			return fmt.Errorf("%s.%s: missing, want %s", place, key, brief(value))
		}
		if err := match(value, found, place+"."+key, exact); err != nil {
			return err
		}
	}
	return nil
}

func matchItems(want, got []any, place string, exact bool) error {
	for i := range want {
		if err := match(want[i], got[i], fmt.Sprintf("%s[%d]", place, i), exact); err != nil {
			return err
		}
	}
	return nil
}

func scalarMatches(want, got any) (bool, error) {
	switch want := want.(type) {
	case jsonv.Number:
		got, ok := got.(jsonv.Number)
		return ok && exactly(want).Cmp(exactly(got)) == 0, nil
	case string:
		if want == "<any>" {
			return got != nil, nil
		}
		if pattern, ok := strings.CutPrefix(want, "<re>"); ok {
			compiled, err := regexp2.Compile(pattern)
			if err != nil {
				return false, err
			}
			return compiled.MatchString(text(got))
		}
	}
	return want == got, nil
}

// exactly reads an integer of any size without rounding, and any other number as a float64.
func exactly(n jsonv.Number) *big.Float {
	if integer, ok := new(big.Int).SetString(string(n), 10); ok {
		return new(big.Float).SetInt(integer)
	}
	return big.NewFloat(n.Float64())
}
