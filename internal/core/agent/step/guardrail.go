package step

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// What becomes of content that fails a guardrail.
const (
	Retry = "retry"
	Raise = "raise"
	Fix   = "fix"
	Human = "human"
)

// subjectsIn lists what a guardrail checks: a reply, or the arguments or the result of each call of its tool.
// It is empty if there is no such call, or an earlier guardrail has already turned the content down.
func subjectsIn(in input) (subjects []any) {
	tool := in.text("tool")
	switch {
	case tool == "" && in.text("feedback") == "":
		return []any{replyIn(in)}
	case tool == "" || in.at("blocked").has(tool):
		return nil
	}
	for _, c := range callsIn(in) {
		switch {
		case c.name != tool:
		case in.has("results"):
			subjects = append(subjects, resultsOf(c, in.object("results"))...)
		default:
			subjects = append(subjects, c.args)
		}
	}
	return subjects
}

// resultsOf finds a call's result among a join's, as the tool has returned it. The SDKs' workers check their own
// results first, and the notice with which they replace one may well match.
func resultsOf(c call, joined *jsonv.Object) []any {
	for name, value := range joined.All() {
		if name[:max(strings.LastIndex(name, "__"), 0)] != c.id {
			continue
		}
		output, result := input{value}, input{joined}.object(name)
		result.Delete("_state_updates")
		switch {
		case result.Len() == 2 && output.is("blocked") && strings.Contains(output.text("error"), "locked by guardrail"):
			return nil
		case result.Len() == 1 && output.has("result"):
			return []any{output.get("result")}
		}
		return []any{result}
	}
	return nil
}

// submit counts as iteration the guardrail's own failures, so that the turns which only call tools use up no retries.
func submit(in input) *jsonv.Object {
	subjects := subjectsIn(in)
	return jsonv.NewObject("needed", len(subjects) > 0, "content", strings.Join(slice.Map(subjects, Text), "\n"), "iteration", jsonv.Int(in.number("failures")+1))
}

type verdict struct {
	passed          bool
	message, onFail string
	fixed           any
}

// judge passes content, feedback and blocked on to the next guardrail.
func judge(in input) (*jsonv.Object, error) {
	name, tool, failures := in.text("name"), in.text("tool"), in.number("failures")
	blocked := in.object("blocked")
	output := jsonv.NewObject("content", replyIn(in), "feedback", in.text("feedback"), "blocked", blocked, "failures", jsonv.Int(failures))
	subjects := subjectsIn(in)
	if len(subjects) == 0 {
		return output, nil
	}
	v, err := verdictOn(subjects, in)
	if err != nil {
		return nil, err
	}
	output.SetAll(jsonv.NewObject("guardrailName", name, "passed", v.passed))
	if v.passed {
		return output, nil
	}
	complaint := fmt.Sprintf("The guardrail %s has failed: %s", name, cmp.Or(v.message, "no reason was given."))
	action := cmp.Or(v.onFail, in.text("onFail"))
	switch {
	case action == Fix && tool != "": // arguments and results are never rewritten
		action = Retry
	case action == Fix && jsonv.IsNull(v.fixed), action == Human && in.text("onFail") != Human:
		action = Raise
	}
	if action == Retry && failures >= in.number("maxRetries") {
		action = Raise
	}
	output.SetAll(jsonv.NewObject("message", v.message, "action", action, "failures", jsonv.Int(failures+1)))
	switch {
	case action == Retry && tool != "":
		blocked.Set(tool, complaint)
	case action == Retry:
		output.Set("feedback", complaint)
	case action == Fix:
		output.Set("content", v.fixed)
	case action == Human && tool != "":
		output.Set("content", subjects)
	case action != Human:
		output.Delete("content")
		return output, errors.New(complaint)
	}
	return output, nil
}

// verdictOn passes only on a clear yes.
func verdictOn(subjects []any, in input) (verdict, error) {
	if in.has("patterns") {
		return matchPatterns(subjects, in)
	}
	given := in.at("verdict")
	v := verdict{passed: given.is("passed"), message: cmp.Or(given.text("message"), given.text("reason"))}
	if !given.has("passed") {
		v.message = fmt.Sprintf("its check gave no verdict: %.200s", in.text("verdict"))
	}
	if in.is("fromWorker") { // a model, which has read the content, does not choose the consequence
		v.fixed = given.get("fixed_output")
		if onFail := given.text("on_fail"); slices.Contains([]string{Retry, Raise, Fix, Human}, onFail) {
			v.onFail = onFail
		}
	}
	return v, nil
}

// matchesWithin also looks at each string by itself, since in JSON a line break is no white space and a quote is escaped.
func matchesWithin(pattern *regexp.Regexp, value any) bool {
	if text, isText := jsonv.AsString(value); isText {
		return pattern.MatchString(text)
	}
	inner, _ := jsonv.AsList(value)
	object, _ := jsonv.AsObject(value)
	for _, member := range object.All() {
		inner = append(inner, member)
	}
	return slices.ContainsFunc(inner, func(one any) bool { return matchesWithin(pattern, one) })
}

func matchPatterns(subjects []any, in input) (verdict, error) {
	pattern, err := regexp.Compile("(?:" + strings.Join(slice.Map(in.list("patterns"), Text), ")|(?:") + ")")
	if err != nil {
		return verdict{}, fmt.Errorf("the patterns of the guardrail %s: %w", in.text("name"), err)
	}
	allows := in.text("mode") == "allow"
	fails := func(subject any) bool {
		return pattern.MatchString(Text(subject)) != allows || !allows && matchesWithin(pattern, subject)
	}
	if !slices.ContainsFunc(subjects, fails) {
		return verdict{passed: true}, nil
	}
	if allows {
		return verdict{message: cmp.Or(in.text("message"), "the content matches no allowed pattern.")}, nil
	}
	return verdict{message: cmp.Or(in.text("message"), "the content matches a blocked pattern.")}, nil
}
