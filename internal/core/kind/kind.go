// Package kind is the table of task types. The rest of the server asks it what a type is, takes and needs.
//
// A type that the table lacks is a worker's, so a new row would take tasks away from the workers of runs under way.
// To prevent that, a row says in which Version it came, a plan is stamped with the Latest when its run starts, and
// the run sees no later row.
package kind

import (
	"cmp"
	"math"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/model"
)

// Class says who runs a task.
type Class string

// The classes. An Outgoing type needs no code in the core: its task.Call makes the request.
const (
	Worker   Class = "WORKER"
	Outgoing Class = "OUTGOING" // the server, from a queue
	System   Class = "SYSTEM"   // the decider
	Operator Class = "OPERATOR" // the decider, and it only steers the flow
)

// Traits are what several types have in common.
type Traits uint32

// The traits.
const (
	Fork      Traits = 1 << iota // a JOIN must follow it
	Join                         // it waits for others by name
	Switch                       // it runs one of its cases
	Loop                         // the attempts inside it carry a pass
	Boundary                     // a failure inside it ends only a part of it
	Expands                      // its input says what it starts, so a rerun evaluates that again
	StartsRun                    // it starts another workflow
	Publishes                    // it waits in a queue if its sink is a broker
	Templated                    // like any queued task, it takes its task definition's inputTemplate
	NoTaskID                     // its input cannot read ${CPEWF_TASK_ID}
	Inert                        // it runs only what an admin has registered, so anyone's data may describe it
	AI                           // --no-ai leaves it to workers, whose inputs may differ, so its Form requires nothing of a definition
	Retried                      // with no task definition it is retried three times, after 2, 4 and 6 s
	Metered                      // it calls a model, and so not once its run has used up its maxTokens
)

// Is reports whether there is any of some traits.
func (t Traits) Is(some Traits) bool { return t&some != 0 }

// Kind is one row of the Table.
type Kind struct {
	Type   string  `json:"type"`
	Class  Class   `json:"class"`
	Since  Version `json:"since"`
	Traits `json:"-"`
	// Form is nil if the console has a form of its own for the type.
	Form *Form `json:"form,omitzero"`
	// Lists is the field that holds its tasks, unless it is a Switch.
	Lists string `json:"-"`
	// Script is the input that holds a source in Language, if any.
	Script   string        `json:"-"`
	Language eval.Language `json:"-"`

	check func(Task)
}

// Form describes a type to an author, in the editor's palette and in the OpenAPI document.
type Form struct {
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Ref is the reference name of a new task.
	Ref      string `json:"ref"`
	Advanced bool   `json:"advanced,omitzero"`
	// Within is the key of inputParameters that holds the Inputs, unless they stand there themselves.
	Within string  `json:"within,omitzero"`
	Inputs []Input `json:"inputs"`
	// Outputs are the paths in its output that the editor suggests.
	Outputs []string `json:"outputs,omitzero"`
}

// Input is one field of a Form.
type Input struct {
	Key   string `json:"key"`
	Label string `json:"label"`
	// Control is one of the console's: expression (the default), value, members, amount, toggle, code, select or suggest.
	Control  string   `json:"control,omitzero"`
	Required bool     `json:"required,omitzero"`
	Options  []string `json:"options,omitzero"`
	// Initial is its value in a new task, and Example is shown while it has none.
	Initial string `json:"initial,omitzero"`
	Example string `json:"example,omitzero"`
}

// Version counts the releases that added types. Version 0 is the types that there were before plans had stamps.
type Version int

// Latest returns the version of the whole Table.
func Latest() (latest Version) {
	for _, k := range Table {
		latest = max(latest, k.Since)
	}
	return latest
}

// Of returns the row of a type as of the version, which is SIMPLE's for any type of a worker.
func (v Version) Of(taskType string) *Kind {
	return cmp.Or(slice.Find(Table, func(k *Kind) bool { return k.Type == taskType && v.has(k) }), Table[0])
}

// RunsAs is Of, but for a SIMPLE task that is named for a type other than an operator, and so runs as that.
func (v Version) RunsAs(task *model.WorkflowTask) *Kind {
	if named := v.Of(task.Name); task.Type == model.TypeSimple && named.Class != Operator {
		return named
	}
	return v.Of(task.Type)
}

// Of returns the row of a type in the latest version.
func Of(taskType string) *Kind { return Version(math.MaxInt).Number().Of(taskType) }

// OwnQueue starts the names of the queues that the server itself serves. No task type can spell it.
const OwnQueue = "\x01"

// Queue names the queue of an Outgoing type.
func (k *Kind) Queue() string { return OwnQueue + k.Type }

// EventQueue holds the EVENT tasks for one broker, so that one that is down holds up no other.
func EventQueue(provider string) string { return OwnQueue + model.TypeEvent + ":" + provider }
