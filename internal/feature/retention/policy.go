// Package retention removes runs some time after they have ended, and can write them to an archive first.
//
// Every node may sweep at once: a run is deleted through its engine, and only if it is still at the revision
// that was checked and archived. A sweep keeps no state, so one that is cut short loses nothing.
package retention

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// Policy says which runs are removed. The zero value keeps all.
type Policy struct {
	// Age is how long a run is kept after its end; 0 is for ever. ByWorkflow overrides it by workflow name.
	Age        time.Duration
	ByWorkflow map[string]time.Duration
	// Archive, if set, is the folder to which runs are written before they are deleted, or else its Subfolder is.
	Archive, Subfolder string
	// Override, unless nil, returns a namespace's own age, if it has one, and a channel that is closed when that may have changed.
	Override func() (age time.Duration, set bool, changed <-chan struct{})
}

// Prepare refuses a policy that cannot work, and creates its archive folder.
func (p Policy) Prepare() error {
	if p.Age < 0 {
		return fmt.Errorf("--retain %s: the age must not be negative", p.Age)
	}
	for name, age := range p.ByWorkflow {
		if age < 0 {
			return fmt.Errorf("--retain-workflow %s=%s: the age must not be negative", name, age)
		}
	}
	if p.Archive == "" {
		return nil
	}
	if err := prepareFolder(p.Archive); err != nil {
		return fmt.Errorf("--archive: %w", err)
	}
	return nil
}

// rule is an age, and the conditions that pick the workflows which it is for.
type rule struct {
	age       time.Duration
	workflows []*query.Expr
}

func (p Policy) rules() (rules []rule) {
	general := rule{age: p.Age}
	for _, name := range slices.Sorted(maps.Keys(p.ByWorkflow)) {
		named := func(op query.Op) *query.Expr {
			return &query.Expr{Field: query.WorkflowType, Op: op, Values: []string{name}}
		}
		general.workflows = append(general.workflows, named(query.OpNotEqual))
		rules = append(rules, rule{p.ByWorkflow[name], []*query.Expr{named(query.OpEqual)}})
	}
	return slices.DeleteFunc(append(rules, general), func(r rule) bool { return r.age == 0 })
}

var hasEnded = &query.Expr{Field: query.Status, Op: query.OpIn, Values: []string{
	string(model.WorkflowCompleted), string(model.WorkflowFailed), string(model.WorkflowTimedOut), string(model.WorkflowTerminated),
}}

// endedBetween picks the rule's runs by their end, both times included.
func (r rule) endedBetween(from, to int64) *query.Expr {
	return &query.Expr{And: append([]*query.Expr{
		hasEnded,
		{Field: query.EndTime, Op: query.OpBetween, Numbers: []int64{from, to}},
		// This follows from the end, and lets the index of names serve.
		{Field: query.StartTime, Op: query.OpLess, Numbers: []int64{to + 1}},
	}, r.workflows...)}
}
