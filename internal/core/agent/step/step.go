// Package step is the AGENT_STEP task: the bookkeeping between the model calls and the tools of a compiled agent.
//
// Each step is a pure function of its task's input. What one pass of a loop hands to the next is in a step's output,
// and does not grow with the passes.
package step

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Key is the input that names the step.
const Key = "step"

// The steps.
const (
	Open     = "open"     // makes the first messages and the list of tools
	Dispatch = "dispatch" // turns the model's calls into tasks
	Refuse   = "refuse"   // stands for a call that may not run
	Turn     = "turn"     // ends a pass of the tool loop
	Submit   = "submit"   // gives a guardrail's worker or model what it is to check
	Judge    = "judge"    // acts on a guardrail's verdict
	Brief    = "brief"    // makes the prompt of the next sub-agent
	Choose   = "choose"   // reads a router's choice
	Hear     = "hear"     // passes a sub-agent's reply to the router
	Gather   = "gather"   // joins the replies of parallel sub-agents
)

// Run returns a step's output. With an error the task fails permanently, and may have an output all the same.
// isRef reports whether the definition has a task with a reference name.
func Run(taskInput any, isRef func(string) bool) (*jsonv.Object, error) {
	in := input{taskInput}
	switch in.text(Key) {
	case Open:
		return open(in)
	case Dispatch:
		return dispatch(in, isRef)
	case Refuse:
		return nil, errors.New(in.text("error"))
	case Turn:
		return turn(in)
	case Submit:
		return submit(in), nil
	case Judge:
		return judge(in)
	case Brief:
		return brief(in), nil
	case Choose:
		return choose(in)
	case Hear:
		return hear(in), nil
	case Gather:
		return gather(in), nil
	}
	return nil, fmt.Errorf("the input 'step' names no step of an agent: %.80q", in.text(Key))
}

// input reads a JSON object, in which what is absent or of another type is empty.
type input struct{ value any }

func (in input) get(key string) any {
	value, _ := jsonv.Member(in.value, key)
	return value
}

func (in input) at(key string) input { return input{in.get(key)} }

func (in input) has(key string) bool { return !jsonv.IsNull(in.get(key)) }

func (in input) text(key string) string { return Text(in.get(key)) }

func (in input) is(key string) bool { return in.text(key) == "true" }

func (in input) number(key string) int64 {
	number, _ := jsonv.AsInt(in.get(key))
	return number
}

func (in input) list(key string) []any {
	list, _ := jsonv.AsList(in.get(key))
	return list
}

// object returns a copy.
func (in input) object(key string) *jsonv.Object {
	object, _ := jsonv.AsObject(in.get(key))
	return object.Clone()
}

// Text is a string itself, nothing for null, and the JSON of any other value.
func Text(value any) string {
	if text, isText := jsonv.AsString(value); isText || jsonv.IsNull(value) {
		return text
	}
	return string(jsonv.Encode(value))
}
