package expr_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func TestMain(m *testing.M) {
	// A -rapid.seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var syntaxSoup = rapid.StringOf(rapid.RuneFrom([]rune(`${}a.'"\[ 界`)))

func TestEscapedTextComesBackUnchanged(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := syntaxSoup.Draw(r, "text")
		if got := expand(t, strings.ReplaceAll(text, "${", "$${"), &expr.Env{}); got != text {
			r.Fatalf("got %q", got)
		}
	})
}

func TestSubstitutedTextIsNeverExpanded(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := syntaxSoup.Draw(r, "text") + "${a}"
		if got := expand(t, "<${a}${a}>", &expr.Env{Root: jsonv.NewObject("a", text)}); got != "<"+text+text+">" {
			r.Fatalf("got %q", got)
		}
	})
}

func TestEveryPlaceHasAPath(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var root any = "found"
		path := ""
		for range rapid.IntRange(0, 6).Draw(r, "depth") {
			if rapid.Bool().Draw(r, "list") {
				before := rapid.IntRange(0, 3).Draw(r, "before")
				root = append(make([]any, before), root, nil)
				path = fmt.Sprintf("[%d]%s", rapid.SampledFrom([]int{before, -2}).Draw(r, "index"), path)
			} else {
				key := rapid.OneOf(rapid.String(), syntaxSoup).Draw(r, "key")
				root = jsonv.NewObject(key+"x", nil, key, root)
				path = "[" + strings.NewReplacer("{", `\u007b`, "}", `\u007d`).Replace(encode(key)) + "]" + path
			}
		}
		if got := encode(expand(t, "${$"+path+"}", &expr.Env{Root: jsonv.Raw(encode(root))})); got != `"found"` {
			r.Fatalf("%s of %s is %v", path, encode(root), got)
		}
	})
}

func TestSlicesAndFiltersSelectWhatALoopDoes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		numbers := rapid.SliceOf(rapid.IntRange(-9, 9)).Draw(r, "numbers")
		low, high := rapid.IntRange(-12, 12).Draw(r, "low"), rapid.IntRange(-12, 12).Draw(r, "high")
		position := func(bound int) int {
			if bound < 0 {
				return bound + len(numbers)
			}
			return bound
		}
		var list, sliced, filtered []any
		for i, n := range numbers {
			list = append(list, n)
			if position(low) <= i && i < position(high) {
				sliced = append(sliced, n)
			}
			if low <= n && n < high {
				filtered = append(filtered, n)
			}
		}
		template := []any{fmt.Sprintf("${$[%d:%d]}", low, high), fmt.Sprintf("${$[?(@ >= %d && !(@ >= %d))]}", low, high)}
		if got := encode(expand(t, template, &expr.Env{Root: jsonv.Raw(encode(list))})); got != encode([]any{sliced, filtered}) {
			r.Fatalf("%v gives %s", template, got)
		}
	})
}

// checkTemplate holds for any text: it expands to JSON or passes a bound, whatever form the root has.
func checkTemplate(t *testing.T, text string) {
	template := expr.Compile(text)
	if len(expr.Uses(text)) > 0 == template.Constant() {
		t.Fatalf("Uses and Constant disagree on %q", text)
	}
	var results []string
	for _, root := range shopInEveryForm(t) {
		v, err := template.Expand(&expr.Env{Root: root, MaxBytes: 1 << 16})
		if errors.Is(err, fault.ErrTooLarge) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		v = expr.Reveal(v, expr.Granted(expr.SecretNames(text)), func(string) (string, bool) { return shop, true })
		data, err := jsonv.EncodeLimit(v, 1<<20)
		if err != nil {
			return
		}
		if !json.Valid(data) || encode(root) != shop {
			t.Fatalf("%q gives %s and leaves the root as %s", text, data, encode(root))
		}
		results = append(results, string(data))
	}
	if len(slices.Compact(results)) != 1 {
		t.Fatalf("%q depends on the form of the root: %q", text, results)
	}
}

func FuzzPath(f *testing.F) {
	for _, path := range slices.Sorted(maps.Keys(pathCases)) {
		f.Add(path)
	}
	for _, filter := range slices.Sorted(maps.Keys(filterCases)) {
		f.Add("items[?(" + filter + ")]")
	}
	f.Fuzz(func(t *testing.T, path string) { checkTemplate(t, "${"+path+"}") })
}

func FuzzTemplate(f *testing.F) {
	for _, text := range slices.Sorted(maps.Keys(textCases)) {
		f.Add(text)
	}
	f.Add("a ${workflow.secrets.${key}.days[*]} ${workflow.env.x.y}")
	f.Fuzz(checkTemplate)
}
