package validate

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

func isJavaScript(evaluator string) bool { return evaluator == "javascript" || evaluator == "graaljs" }

// warnOfScripts checks the script, query or condition of a task, and that a switch has something to choose by.
func (o *outline) warnOfScripts(r *report, s *step) {
	task := s.task
	_, evaluator := o.evaluator(s)
	switch {
	case task.Type == model.TypeInline && !isJavaScript(evaluator):
	case s.kind.Script != "":
		o.warnOfInputScript(r, s, s.kind.Script, s.kind.Language)
	case task.Type == model.TypeDoWhile:
		o.warnOfCondition(r, s, "loopCondition", model.Value(task.LoopCondition), true)
	case task.Type == model.TypeSwitch && evaluator == "value-param":
		warnOfCaseValue(r, s, "expression", task.Expression)
	case task.Type == model.TypeSwitch && task.Expression != nil && strings.TrimSpace(*task.Expression) == "":
		r.add(s.at.field("expression"), "is empty, so there is no value to choose a case by")
	case task.Type == model.TypeSwitch && isJavaScript(evaluator):
		// checkTask reports the syntax of the one, as Conductor does, and not of the other.
		o.warnOfCondition(r, s, "expression", model.Value(task.Expression), evaluator == "graaljs")
	case task.Type == model.TypeDecision && model.Value(task.CaseExpression) != "":
		o.warnOfCondition(r, s, "caseExpression", *task.CaseExpression, false)
	case task.Type == model.TypeDecision:
		warnOfCaseValue(r, s, "caseValueParam", task.CaseValueParam)
	}
}

func (o *outline) review(r *report, language eval.Language, source string) eval.Review {
	if o.options.ReviewScript == nil || strings.TrimSpace(source) == "" || r.full() {
		return eval.Review{}
	}
	return o.options.ReviewScript(language, source)
}

func (r *report) review(at *path, review eval.Review) {
	if review.Syntax != "" {
		r.add(at, "does not compile, so a run that reaches it fails: %s", review.Syntax)
	}
	for _, flaw := range review.Flaws {
		r.add(at, "fails when it gets to this: %s", flaw)
	}
}

// standIns take the place of a script's ${} expressions, which may give a value, an operator or nothing.
var standIns = []string{"null", "1", "+", ""}

// warnOfInputScript checks a script that is an input. One that holds expressions passes if any stand-in makes it sound.
func (o *outline) warnOfInputScript(r *report, s *step, key string, language eval.Language) {
	value, _ := member(s.task.InputParameters, key)
	o.warnOfScriptAt(r, s.at.field("inputParameters").field(key), value, language)
}

func (o *outline) warnOfScriptAt(r *report, at *path, value any, language eval.Language) {
	text, _ := jsonv.AsString(value)
	var first eval.Review
	for i, standIn := range standIns {
		source, varies := expr.WithStandIn(text, standIn)
		review := o.review(r, language, source)
		if varies && i == 0 { // the stand-in itself is no locale, flag or name
			review.Flaws = slices.DeleteFunc(review.Flaws, func(flaw string) bool { return strings.Contains(flaw, standIn) })
		}
		if review.Syntax == "" && len(review.Flaws) == 0 {
			return
		}
		if i == 0 {
			first = review
		}
		if !varies {
			break
		}
	}
	r.review(at, first)
}

// warnOfCondition checks JavaScript that stands in a field of the task, and so is not expanded.
func (o *outline) warnOfCondition(r *report, s *step, key, source string, withSyntax bool) {
	at, review := s.at.field(key), o.review(r, eval.JavaScript, source)
	if withSyntax || review.Syntax == "" {
		r.review(at, review)
	}
	for _, name := range review.Keys {
		switch target := o.byRef[name]; {
		case o.conditionHas(s, name):
		case target != nil:
			r.add(at, "$.%.80s is always undefined: to read that task here, pass ${%.80s.output} in inputParameters", name, name)
		case s.task.Type == model.TypeDoWhile:
			r.add(at, "$.%.80s is always undefined, because it is neither a task of this loop nor a key of its inputParameters", name)
		default:
			r.add(at, "$.%.80s is always undefined, because it is not a key of this task's inputParameters", name)
		}
	}
}

// conditionHas reports whether the $ of a task's condition can have a key.
func (o *outline) conditionHas(s *step, key string) bool {
	if s.task.Type != model.TypeDoWhile {
		_, given := member(s.task.InputParameters, key)
		return given
	}
	if _, given := o.templatedInput(s.task, key); given || slices.Contains([]string{"loopItem", "loopIndex"}, key) {
		return true
	}
	target := o.byRef[key]
	return target != nil && s.contains(target)
}

// warnOfCaseValue checks a switch that chooses by the input that one of its fields names.
func warnOfCaseValue(r *report, s *step, key string, name *string) {
	if name == nil { // checkTask reports it
		return
	}
	value, given := member(s.task.InputParameters, *name)
	switch {
	case !given:
		r.add(s.at.field(key), "%.80q is not a key of this task's inputParameters, so there is no value to choose a case by", *name)
	case jsonv.IsNull(value) || value == "":
		r.add(s.at.field("inputParameters").field(*name), "is empty, so there is no value to choose a case by")
	}
}
