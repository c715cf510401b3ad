package state

import "slices"

// Upgrades is what a run's header knows of its moves to other versions.
type Upgrades struct {
	// Count is how many there have been.
	Count int `json:"count,omitzero"`
	// Passed are the refs without an attempt that the flow is beyond, less those inside another of them.
	Passed []string `json:"passed,omitempty"`
}

// Carried belongs to a FOR_EACH or DAG attempt that has moved to another version's plan.
type Carried struct {
	// Members gives each of a DAG's members its number, which those from an earlier version have kept.
	// It is nil if they are numbered as they are listed.
	Members []int `json:"members,omitempty"`
	// Tails are refs that ended a unit in an earlier version, and so may hold its result.
	Tails []string `json:"tails,omitempty"`
}

// IsOwn reports whether the attempt is of a task of the run's definition. Skills, dynamic forks and undoings bring their own.
func (t *Task) IsOwn() bool { return t.Fork == 0 && !t.OfSkill() && t.Undoes == 0 }

// MemberAt returns the number, from 1, of the member at an index of a DAG's list.
func (t *Task) MemberAt(index int) int {
	if t.Carried == nil || t.Carried.Members == nil {
		return index + 1
	}
	return t.Carried.Members[index]
}

// IndexOfMember undoes MemberAt.
func (t *Task) IndexOfMember(number int) int {
	if t.Carried == nil || t.Carried.Members == nil {
		return number - 1
	}
	return slices.Index(t.Carried.Members, number)
}
