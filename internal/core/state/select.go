package state

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// Select picks attempts of one run. Every field that is set must match.
// Numbers, Refs, Open and Pending each have an index; without one of them the run's attempts are scanned from After.
type Select struct {
	Numbers []int
	Refs    []string
	// Pass, a Scope's Key, counts only if InPass is set or, to take in the passes within it too, Under.
	Pass          string
	InPass, Under bool
	Fork          int
	Open          bool
	Pending       bool
	Statuses      []model.TaskStatus
	Types         []string
	// After keeps the attempts with a higher N.
	After int
	// Newest reverses the order, which is by N. With Refs it orders by Pass and then N, both descending.
	Newest bool
	// Limit is 0 for all.
	Limit int
}

// Unsuccessful lists the statuses of attempts that ended badly, the two of plain failure first.
var Unsuccessful = []model.TaskStatus{model.TaskFailed, model.TaskFailedWithTerminalError, model.TaskTimedOut, model.TaskCanceled}

// Matches reports whether t is one of the attempts selected, whatever the Limit.
func (s *Select) Matches(t *Task) bool {
	return t.N > s.After &&
		(s.Numbers == nil || slices.Contains(s.Numbers, t.N)) &&
		(s.Refs == nil || slices.Contains(s.Refs, t.Ref)) &&
		(!s.InPass || t.Pass == s.Pass) &&
		(!s.Under || strings.HasPrefix(t.Pass, s.Pass)) &&
		(s.Fork == 0 || t.Fork == s.Fork) &&
		(!s.Open || t.Open()) &&
		(!s.Pending || t.Pending) &&
		(s.Types == nil || slices.Contains(s.Types, t.Type)) &&
		(s.Statuses == nil || slices.Contains(s.Statuses, t.Status))
}

// Arrange sorts matching attempts in place and cuts them to the Limit.
func (s *Select) Arrange(tasks []*Task) []*Task {
	slices.SortFunc(tasks, func(a, b *Task) int {
		switch {
		case !s.Newest:
			return cmp.Compare(a.N, b.N)
		case s.Refs != nil:
			return cmp.Or(cmp.Compare(b.Pass, a.Pass), cmp.Compare(b.N, a.N))
		default:
			return cmp.Compare(b.N, a.N)
		}
	})
	if s.Limit > 0 && len(tasks) > s.Limit {
		return tasks[:s.Limit]
	}
	return tasks
}
