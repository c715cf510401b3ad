package kind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// The bounds of a WAIT_FOR_WEBHOOK's matches. Every delivery for its workflow is read along their paths.
const (
	maxMatches        = 32
	maxMatchPathBytes = 1024
)

var waitForWebhook = &Kind{Type: model.TypeWaitForWebhook, Class: System, Since: 1, Traits: Templated, check: checkMatches, Form: &Form{
	Title: "Wait for webhook", Summary: "Waits for a delivery that matches", Ref: "webhook",
	Inputs: []Input{
		{Key: "matches", Label: "Matches: JSONPath and value", Control: "members", Required: true},
		{Key: "timeoutSeconds", Label: "Give up after (s)", Control: "amount"},
	},
}}

// Matches is what a WAIT_FOR_WEBHOOK asks of a delivery: at each of the sorted Paths, the one of the Values.
type Matches struct {
	Paths, Values  []string
	TimeoutSeconds int64
}

// MatchesOf reads an input.
func MatchesOf(input any) (m Matches, err error) {
	member, _ := jsonv.Member(input, "matches")
	matches, _ := jsonv.AsObject(member)
	switch {
	case matches.Len() == 0:
		return m, errors.New("the input 'matches' must map at least one JSONPath to the value that a delivery has there")
	case matches.Len() > maxMatches:
		return m, fmt.Errorf("the input 'matches' has %d paths, and the limit is %d", matches.Len(), maxMatches)
	}
	m.Paths = slices.Sorted(slices.Values(matches.Keys()))
	for _, path := range m.Paths {
		value, _ := matches.Get(path)
		text, given := MatchText(value)
		if err = checkMatchPath(path); err == nil && !given {
			err = errors.New("has a null value, which no delivery matches")
		} else if err == nil && len(expr.SecretNames(text)) > 0 {
			err = errors.New("names a secret, which is not filled in here")
		}
		if err != nil {
			return m, fmt.Errorf("in the input 'matches', %.200s %w", path, err)
		}
		m.Values = append(m.Values, text)
	}
	var options AwaitOptions
	if err := options.set("timeoutSeconds", textOf(input, "timeoutSeconds")); err != nil {
		return m, fmt.Errorf("the input 'timeoutSeconds' %w", err)
	}
	m.TimeoutSeconds = options.TimeoutSeconds
	return m, nil
}

// MatchedPaths returns the Paths of each WAIT_FOR_WEBHOOK in a definition that spells them out.
func MatchedPaths(def *model.WorkflowDef) (all [][]string) {
	for task := range def.AllTasks() {
		if task.Type != model.TypeWaitForWebhook {
			continue
		}
		member, _ := jsonv.Member(jsonv.NewDoc(task.InputParameters), "matches")
		if matches, _ := jsonv.AsObject(member); matches.Len() > 0 && matches.Len() <= maxMatches {
			all = append(all, slices.Sorted(slices.Values(matches.Keys())))
		}
	}
	return all
}

// MatchText is a value as it is compared. Of a list, the first item counts.
func MatchText(value any) (text string, given bool) {
	if list, isList := jsonv.AsList(value); isList {
		if len(list) == 0 {
			return "", false
		}
		value = list[0]
	}
	if jsonv.IsNull(value) {
		return "", false
	}
	return expr.Text(value), true
}

func checkMatchPath(path string) error {
	switch {
	case len(path) > maxMatchPathBytes:
		return fmt.Errorf("is longer than %d bytes", maxMatchPathBytes)
	case strings.Contains(path, "${"):
		return errors.New("holds an expression, but only the values of matches are expanded")
	}
	if _, err := expr.ParsePath(path); err != nil {
		return fmt.Errorf("is not a JSONPath: %w", err)
	}
	return nil
}

func checkMatches(t Task) {
	t.Need(t.Templated("matches"), "matches in inputParameters: a JSONPath in the delivery, and the value that it must have")
	member, _ := jsonv.Member(jsonv.NewDoc(t.InputParameters), "matches")
	matches, _ := jsonv.AsObject(member)
	for path := range matches.All() {
		if err := checkMatchPath(path); err != nil {
			t.Refuse(fmt.Sprintf("%.200s %v", path, err), path, "inputParameters", "matches")
		}
	}
	if text := t.text("timeoutSeconds"); !strings.Contains(text, "${") {
		if err := new(AwaitOptions).set("timeoutSeconds", text); err != nil {
			t.Refuse(err.Error(), text, "inputParameters", "timeoutSeconds")
		}
	}
}
