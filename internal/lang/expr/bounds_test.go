package expr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func TestRunawayExpressionsFail(t *testing.T) {
	var doubling any = true
	for range 100 {
		doubling = []any{doubling, doubling}
	}
	cycle := jsonv.NewObject()
	cycle.Set("self", cycle)
	env := &expr.Env{MaxBytes: 1000, Root: jsonv.NewObject(
		"doubling", doubling, "cycle", cycle,
		"flags", slices.Repeat([]any{true}, 3000), "words", []any{strings.Repeat("a", 600) + "!"},
	)}
	for text, want := range map[string]string{
		"${words[0]}${words[0]}":                   "1000 bytes",
		"${words.concat($.words)}":                 "1000 bytes",
		"=${doubling}":                             "1000 bytes",
		"${cycle..x}":                              "levels deep",
		"${flags[?($.flags[*] empty true)]}":       "steps",
		"${doubling[?(@ == $.doubling[0])]}":       "steps",
		"${words[?(@ =~ /(a|aa)+(a|aa)+\\1\\2/)]}": "patterns",
	} {
		_, err := expr.Compile(text).Expand(env)
		if !errors.Is(err, fault.ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s fails with %v, want %q", text, err, want)
		}
	}
}

func TestOversizedPathsAreInvalid(t *testing.T) {
	const n = 5000
	for path, want := range map[string]string{
		"a[?(" + strings.Repeat("(", n) + "@.b":                  "nested",
		"a[?(" + strings.Repeat("!", n) + "@.b)]":                "nested",
		"a[?(@ in " + strings.Repeat("[", n):                     "nested",
		"a" + strings.Repeat(".sum($", n):                        "nested",
		"a" + strings.Repeat("[?(@", n):                          "nested",
		strings.Repeat("a.${", n) + "a" + strings.Repeat("}", n): "nested",
		"a" + strings.Repeat(".a", 40_000):                       "longer",
		"a[?(@ =~ /" + strings.Repeat("a", n) + "/)]":            "longer",
	} {
		uses := expr.Uses("${" + path + "}")
		if err := uses[len(uses)-1].Err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s gives %v, want %q", path, err, want)
		}
		if v := expand(t, "${"+path+"}", &expr.Env{}); v != nil {
			t.Errorf("%.30s gives %v", path, v)
		}
	}
}

func TestALargePayloadIsPaidForOnce(t *testing.T) {
	payload := jsonv.Raw(`{"a":{"id":7,"blob":"` + strings.Repeat("x", 1<<20) + `"}}`)
	got := expand(t, slices.Repeat([]any{"${a.id}"}, 1000), &expr.Env{Root: payload}).([]any)
	if got[999] != jsonv.Int(7) {
		t.Errorf("got %v", got[999])
	}
}

func TestRevealIsBounded(t *testing.T) {
	const use = "${workflow.secrets.big}"
	secrets := from(map[string]string{"big": strings.Repeat("x", 1<<20)})
	got := expr.Reveal(strings.Repeat(use, 1000), expr.Granted([]string{"big"}), secrets).(string)
	if len(got) > expr.DefaultMaxBytes+1000*len(use) || got[0] != 'x' || !strings.HasSuffix(got, use) {
		t.Errorf("revealed %d bytes", len(got))
	}
}

func TestDisarmingCountsAgainstTheSteps(t *testing.T) {
	env := &expr.Env{
		Root:     jsonv.NewObject("long", jsonv.Raw(`"`+strings.Repeat("a", 1<<20)+`"`)),
		Disarmed: func([]string, bool) func(string) bool { return expr.AnySecret },
	}
	if _, err := expr.Compile(slices.Repeat([]any{"${long}"}, 1000)).Expand(env); !errors.Is(err, fault.ErrTooLarge) {
		t.Errorf("a gigabyte was searched, with the error %v", err)
	}
}
