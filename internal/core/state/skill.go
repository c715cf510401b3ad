package state

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/attacca-engine/attacca/model"
)

// The kinds of RunItem that skills keep.
const (
	// SkillItems holds a Skill under its id. One that may yet start waits in the list of its anchor.
	SkillItems RunItemKind = "skill"
	// AwaitedSkillItems holds, for an anchor and a pass, the SKILL attempts that the flow is waiting for there.
	AwaitedSkillItems RunItemKind = "gate"
)

// SkillAnchor is where a skill runs: before a ref, after one, or with neither beside the flow.
type SkillAnchor struct {
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`
}

// Ref is the task that the anchor is next to, or "".
func (p SkillAnchor) Ref() string { return p.Before + p.After }

// Name names the queue of the anchor's skills.
func (p SkillAnchor) Name() string {
	switch {
	case p.Before != "":
		return "before " + p.Before
	case p.After != "":
		return "after " + p.After
	}
	return "beside"
}

// Sender is who gave a run a skill.
type Sender struct {
	// Name is that of a key, a handler or a rollout.
	Name string `json:"name,omitzero"`
	// Rollout, if a rollout is the sender, is any text that tells it from every other.
	Rollout string `json:"rollout,omitzero"`
}

// Skill is the highest version of a skill that a run has accepted.
type Skill struct {
	ID      string      `json:"id"`
	Version int         `json:"version"`
	Anchor  SkillAnchor `json:"place,omitzero"`
	Order   int64       `json:"order,omitzero"`
	// Plan is empty for a removal. Digest stands for all that was sent.
	Plan   string `json:"plan,omitzero"`
	Digest string `json:"digest"`
	Sender Sender `json:"sender,omitzero"`
	Time   int64  `json:"time"`
	// Arrival numbers the first message about the id, and Given the latest.
	Arrival int64 `json:"arrival"`
	Given   int64 `json:"given"`

	// State is never NOT_RUN: see Shown.
	State model.SkillStatus `json:"state"`
	// Attempt is the SKILL attempt that State follows. In a loop it may be of an earlier version.
	Attempt int `json:"record,omitzero"`
	// Started is true once this version has an attempt.
	Started bool `json:"started,omitzero"`
	// Queued is true while the skill waits in the list of its anchor.
	Queued bool `json:"queued,omitzero"`
	// LastAnchor is where the id last started, in any version.
	LastAnchor *SkillAnchor `json:"ran,omitzero"`
	// Revocable is true for a rollout's copy that has never started. Prior is then what it replaced, if anything.
	Revocable bool   `json:"revocable,omitzero"`
	Prior     *Skill `json:"prior,omitzero"`
}

// Removed reports whether this version is a removal.
func (s *Skill) Removed() bool { return s.Plan == "" }

// Shown is the state as clients see it in a run with a status.
func (s *Skill) Shown(run model.WorkflowStatus) model.SkillStatus {
	if s.State == model.SkillStatePending && (run == model.WorkflowCompleted || run == model.WorkflowTerminated) {
		return model.SkillStateNotRun
	}
	return s.State
}

// Item returns the skill as it is stored.
func (s *Skill) Item() (RunItem, error) {
	body, err := json.Marshal(s)
	item := RunItem{Kind: SkillItems, ID: s.ID, Order: s.Order, Seq: s.Arrival, Body: body}
	if s.Queued {
		item.List = s.Anchor.Name()
	}
	return item, err
}

// SkillIn reads one of the SkillItems.
func SkillIn(item RunItem) (*Skill, error) {
	skill := new(Skill)
	return skill, json.Unmarshal(item.Body, skill)
}

// SkillCounts is what a run's header knows of its skills.
type SkillCounts struct {
	// Total counts the ids, Pending those in that state, and Beside those that are queued to start beside the flow.
	Total   int `json:"held,omitzero"`
	Pending int `json:"pending,omitzero"`
	Beside  int `json:"beside,omitzero"`
	// Anchors has a bit for each anchor that has had a skill. Anchors share bits.
	Anchors uint64 `json:"places,omitzero"`
	// LastGiven is the last arrival number given out, and LastLooped the last of a skill in a loop.
	LastGiven  int64 `json:"lastGiven,omitzero"`
	LastLooped int64 `json:"lastLooped,omitzero"`
	// LastOwn is the newest attempt that belongs to no skill.
	LastOwn int `json:"lastOwn,omitzero"`
	// Closed is true while pending skills are tagged NOT_RUN.
	Closed bool `json:"closed,omitzero"`
	// Retired is true once any attempt is.
	Retired bool `json:"retired,omitzero"`
}

// SkillRun belongs to a SKILL attempt.
type SkillRun struct {
	Version int         `json:"version,omitzero"`
	Anchor  SkillAnchor `json:"place,omitzero"`
	Rollout string      `json:"rollout,omitzero"`
	Cursor  SkillCursor `json:"turn,omitzero"`
}

// SkillCursor is how far one pass of a loop has come in the list of an anchor.
// The skills up to Order and Arrival have been passed, unless they were given after Seen.
type SkillCursor struct {
	Order   int64 `json:"order,omitzero"`
	Arrival int64 `json:"arrival,omitzero"`
	Seen    int64 `json:"seen,omitzero"`
}

// RetiredMark ends the Ref of a Retired attempt, so that no look-up by ref finds it.
const RetiredMark = "\x02"

// IsSkill reports whether the attempt stands for a skill.
func (t *Task) IsSkill() bool { return t.Skill.Version != 0 }

// OfSkill reports whether the attempt is a skill's own, or inside one.
func (t *Task) OfSkill() bool { return t.IsSkill() || t.InSkill != 0 }

// PlanRef is the attempt's ref as its plan has it.
func (t *Task) PlanRef() string {
	if t.Retired {
		return strings.TrimSuffix(t.Ref, RetiredMark)
	}
	return t.Ref
}

// RefPrefix starts the refs inside the skill that the attempt is in. It is empty outside skills.
func (t *Task) RefPrefix() string {
	if t.InSkill == 0 {
		return ""
	}
	return t.Ref[:strings.IndexByte(t.Ref, '.')+1] // ids hold no dot
}

// LocalRef is what the tasks around the attempt call it.
func (t *Task) LocalRef() string { return t.PlanRef()[len(t.RefPrefix()):] }
