package decider

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// records holds the newest attempt of each ref that has one.
type records map[string]*state.Task

// fewAttempts is how many attempts are cheaper to read together than to look up by ref.
const fewAttempts = 256

// recordsOf takes attempts in the order of N.
func recordsOf(attempts []*state.Task) records {
	newest := records{}
	for _, t := range attempts {
		newest[t.Ref] = t
	}
	return newest
}

// readRecords covers at least the refs of some plans. Its cost follows their size, and not the run's.
func (u upgrades) readRecords(plans ...*plan.Plan) records {
	if u.d.run.LastTask <= fewAttempts {
		return recordsOf(u.d.Select(state.Select{}))
	}
	newest := records{}
	look := func(ref string) {
		if _, asked := newest[ref]; !asked {
			newest[ref] = graph.NewestUnder(u.d, ref, nil)
		}
	}
	for _, p := range plans {
		for _, node := range p.Nodes {
			look(node.Ref)
			if u.d.run.Undo.Rewound {
				look(node.Ref + state.RetiredMark)
			}
		}
	}
	return newest
}

// of returns a task's newest attempt, or nil. A dynamic fork's child may have the ref without being that task.
func (r records) of(node *plan.Node) *state.Task {
	if t := r[node.Ref]; t != nil && t.IsOwn() {
		return t
	}
	return nil
}

// A tie is a reason for which a task must stay where it is.
type tie struct {
	// why completes "the task x, which".
	why string
	// mayChange lets the task have another name and type.
	mayChange bool
}

// misfit says why a run cannot move between two plans, or returns "". It names the first task of from that is in the way.
func (u upgrades) misfit(from, to *plan.Plan, records records) string {
	skills := u.d.skills.find(state.RunItemSelect{})
	ties := u.ties(from, to, records, skills)
	was, is := placesIn(from, ties), placesIn(to, ties)
	for _, old := range from.Nodes {
		tie, tied := ties[old.Ref]
		if !tied {
			continue
		}
		next := to.Node(old.Ref)
		flaw := change(old, next, tie, was[old.Ref], is[old.Ref])
		if flaw == "" {
			flaw = u.forkChange(old, next, records)
		}
		if flaw != "" {
			return fmt.Sprintf("the task %s, which %s, %s", quoted(old), tie.why, flaw)
		}
	}
	return cmp.Or(u.skillMisfit(from, to, skills), takenRef(from, to, records))
}

// ties finds the tasks of from that must stay.
func (u upgrades) ties(from, to *plan.Plan, records records, skills []*state.Skill) map[string]tie {
	ties := map[string]tie{}
	add := func(node *plan.Node, t tie) {
		for ; node != nil; node = node.Parent {
			if _, tied := ties[node.Ref]; tied {
				return
			}
			ties[node.Ref], t.mayChange = t, false
		}
	}
	for _, node := range from.Nodes {
		if rewound := records[node.Ref+state.RetiredMark]; records.of(node) != nil || rewound != nil && rewound.IsOwn() {
			add(node, tie{why: "the run has reached"})
		}
	}
	for _, skill := range skills {
		place := tie{why: fmt.Sprintf("is the place of the skill %.100q", skill.ID)}
		add(anchored(from, skill.Anchor), place)
		if skill.LastAnchor != nil {
			add(anchored(from, *skill.LastAnchor), place)
		}
	}
	if u.d.run.Skills.Retired { // the flow may wait for an attempt at a place that its skill has left
		for _, t := range u.d.skills.awaited(state.RunItemSelect{}) {
			add(anchored(from, t.Skill.Anchor), tie{why: fmt.Sprintf("is the place of the skill %.100q", t.PlanRef())})
		}
	}
	for _, node := range from.Nodes {
		if node.Is(kind.Fork) && records.of(node) != nil {
			add(node.Sibling, tie{why: "joins a fork that has begun"})
		}
	}
	for _, node := range from.Nodes {
		if node.Kind != model.TypeJoin || records.of(node) == nil || to.Node(node.Ref) == nil || !u.isUnfinished(node, records) {
			continue
		}
		for _, ref := range node.Task.JoinOn {
			add(from.Node(ref), tie{why: "the open join " + quoted(node) + " waits for", mayChange: true})
		}
	}
	return ties
}

// anchored returns the task that an anchor is next to, or nil.
func anchored(p *plan.Plan, anchor state.SkillAnchor) *plan.Node {
	if anchor.Ref() == "" {
		return nil
	}
	return p.Node(anchor.Ref())
}

// isUnfinished reports whether a join is open in some pass, or would be after a retry.
func (u upgrades) isUnfinished(join *plan.Node, records records) bool {
	newest := records.of(join)
	switch {
	case newest == nil:
		return false
	case !newest.Status.Successful():
		return true
	case join.Namespace() == 0: // only batches go side by side
		return false
	}
	refs := []string{join.Ref}
	return len(u.d.Select(state.Select{Refs: refs, Open: true, Limit: 1})) > 0 ||
		len(u.d.Select(state.Select{Refs: refs, Statuses: state.Unsuccessful, Limit: 1})) > 0
}

// place is where a task stands among those that are tied.
type place struct {
	list taskList
	// after is the tied task before it under the same operator, and follows is true if the two are in one branch.
	after   string
	follows bool
}

// taskList names an operator, or one case of a switch. The order of cases means nothing.
type taskList struct {
	operator, value string
	isDefault       bool
}

func placesIn(p *plan.Plan, ties map[string]tie) map[string]place {
	places, last := map[string]place{}, map[taskList]*plan.Node{}
	for _, node := range p.Nodes {
		if _, tied := ties[node.Ref]; !tied {
			continue
		}
		at := place{list: listOf(node)}
		if before := last[at.list]; before != nil {
			at.after, at.follows = before.Ref, before.Head == node.Head
		}
		places[node.Ref], last[at.list] = at, node
	}
	return places
}

func listOf(node *plan.Node) taskList {
	if node.Parent == nil {
		return taskList{}
	}
	list := taskList{operator: node.Parent.Ref}
	if node.Parent.Is(kind.Switch) {
		cases, at := node.Parent.Task.DecisionCases, slices.Index(node.Parent.Branches, node.Head)
		if list.isDefault = at == len(cases); !list.isDefault {
			list.value = cases[at].Value
		}
	}
	return list
}

// change says what has become of a tied task that may not, or returns "".
func change(old, next *plan.Node, tie tie, was, is place) string {
	switch {
	case next == nil:
		return "is not in that version"
	case !tie.mayChange && next.Task.Name != old.Task.Name:
		return fmt.Sprintf("has the name %.100q there, not %.100q", next.Task.Name, old.Task.Name)
	case !tie.mayChange && next.Task.Type != old.Task.Type:
		return fmt.Sprintf("has the type %.100s there, not %.100s", next.Task.Type, old.Task.Type)
	case !tie.mayChange && next.Kind != old.Kind:
		return fmt.Sprintf("went to a worker, and %.100s is now a built-in type", old.Task.Type)
	case is.list != was.list:
		return "is inside another operator or case there"
	case is.after != was.after && is.after != "":
		return fmt.Sprintf("comes after %.100q there", is.after)
	case is.after != was.after:
		return fmt.Sprintf("no longer comes after %.100q there", was.after)
	case is.follows != was.follows:
		return "is in another branch there"
	}
	return ""
}

// forkChange is change for what forks and joins must keep besides.
func (u upgrades) forkChange(old, next *plan.Node, records records) string {
	switch {
	case records.of(old) == nil:
	case old.Is(kind.Fork) && old.Sibling != nil:
		if next.Sibling == nil || next.Sibling.Ref != old.Sibling.Ref {
			return "is not followed by its join " + quoted(old.Sibling) + " there"
		}
		if len(next.Branches) != len(old.Branches) && u.isUnfinished(old.Sibling, records) {
			return fmt.Sprintf("is an open fork of %d branches, and has %d there", len(old.Branches), len(next.Branches))
		}
	case old.Kind == model.TypeJoin:
		if !slices.Equal(sortedSet(old.Task.JoinOn), sortedSet(next.Task.JoinOn)) && u.isUnfinished(old, records) {
			return "is an open join, and has another joinOn there"
		}
	}
	return ""
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// skillMisfit says why the run's skills have no room in a plan, or returns "".
func (u upgrades) skillMisfit(from, to *plan.Plan, skills []*state.Skill) string {
	for _, skill := range skills {
		if hasRef(to, skill.ID) && !hasRef(from, skill.ID) {
			return fmt.Sprintf("the new task %.100q has the id of one of the run's skills as its reference name", skill.ID)
		}
		// One that has failed starts again with a retry.
		mayStart := skill.Queued || !skill.Removed() && skill.State != model.SkillStateCompleted
		if !mayStart || whyInvalidIn(from, skill.ID, skill.Anchor, u.d.Plan(skill.Plan)) != "" {
			continue
		}
		if why := whyInvalidIn(to, skill.ID, skill.Anchor, u.d.Plan(skill.Plan)); why != "" {
			return fmt.Sprintf("the skill %.100q could not run there: %s", skill.ID, why)
		}
	}
	return ""
}

func hasRef(p *plan.Plan, ref string) bool { return p.Node(ref) != nil || p.Undoing(ref) != nil }

// takenRef names a new task whose ref an attempt has already, such as a dynamic fork's child.
func takenRef(from, to *plan.Plan, records records) string {
	for _, node := range to.Nodes {
		if from.Node(node.Ref) == nil && records[node.Ref] != nil {
			return "the new task " + quoted(node) + " has a reference name that the run has already used"
		}
	}
	return ""
}
