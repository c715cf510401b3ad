package rollout

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// notice is what the catalog holds of a rollout. Its JSON is a storage format.
type notice struct {
	ID      string `json:"id"`
	Epoch   int64  `json:"epoch"`
	Created int64  `json:"created"`
	// Standing is set while new runs get the skill.
	Standing *model.RolloutRequest `json:"standing,omitzero"`

	where *query.Expr
	skill atomic.Pointer[decider.Skill]
}

// board is the notices of one metadata revision.
type board struct {
	view *catalog.View
	byID map[string]*notice
	// standing lists the oldest first, for each workflow name.
	standing map[string][]*notice
}

// post brings a rollout's notice up to its entry, and sets the job going.
func (s *Service) post(ctx context.Context, ref state.EntryRef) error {
	var epoch int64
	err := s.host.Catalog.PostRollout(ctx, ref.ID, func() ([]byte, error) {
		k, err := s.load(ctx, ref)
		if err != nil {
			return nil, err
		}
		if epoch = k.Epoch; !k.exists() {
			return nil, nil
		}
		n := &notice{ID: k.ID, Epoch: k.Epoch, Created: k.Created}
		if k.Mode == giving && k.standing() {
			n.Standing = k.Request
		}
		return wire.Encode(n)
	})
	if err != nil {
		return err
	}
	return s.edit(ctx, ref, func(k *kept) error {
		if k.wake = true; epoch > k.Posted {
			k.Posted, k.Since = epoch, s.now()
		}
		return nil
	})
}

func (s *Service) boardOf(ctx context.Context, view *catalog.View) (*board, error) {
	if known := s.board.Load(); known != nil && known.view == view {
		return known, nil
	}
	documents, err := view.Rollouts(ctx)
	if err != nil {
		return nil, err
	}
	notices := make([]*notice, len(documents))
	for i, document := range documents {
		if err := wire.DecodeStored(document.Body, &notices[i]); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(notices, func(a, b *notice) int { return cmp.Compare(a.Created, b.Created) })
	b := &board{view: view, byID: map[string]*notice{}, standing: map[string][]*notice{}}
	for _, n := range notices {
		if b.byID[n.ID] = n; n.Standing == nil {
			continue
		}
		if n.where, err = query.Parse(query.Workflows, n.Standing.Query); err != nil {
			return nil, err
		}
		b.standing[n.Standing.WorkflowName] = append(b.standing[n.Standing.WorkflowName], n)
	}
	s.board.Store(b)
	return b, nil
}

func (b *board) has(rollout string) bool { return b.byID[rollout] != nil }

// starting gives a new run the skills of the standing rollouts, and tallies its verdicts.
func (s *Service) starting(ctx context.Context, view *catalog.View, name, runID string) (commands []decider.Command, marks func() []state.EntryWrite, err error) {
	b, err := s.boardOf(ctx, view)
	if err != nil || b.standing[name] == nil {
		return nil, nil, err
	}
	var given []*decider.RollOut
	for _, n := range b.standing[name] {
		if !picks(n.Standing, runID) {
			continue
		}
		skill := n.skill.Load()
		if skill == nil {
			if skill, err = s.prepare(ctx, n.Standing); err != nil {
				return nil, nil, err
			}
			n.skill.Store(skill)
		}
		command := &decider.RollOut{Sender: state.Sender{Name: n.Standing.Name, Rollout: n.ID}, Skill: skill, Where: n.where, Exists: b.has}
		given, commands = append(given, command), append(commands, command)
	}
	return commands, func() (writes []state.EntryWrite) {
		for _, command := range given {
			if mark := command.Mark; mark.InForce() {
				writes = append(writes, s.tally(mark.Rollout, runID, string(mark.Verdict)+" "+mark.Reason, foldMillis))
			}
		}
		return writes
	}, nil
}

func (s *Service) prepare(ctx context.Context, request *model.RolloutRequest) (*decider.Skill, error) {
	document, err := wire.Encode(request.Skill)
	if err != nil {
		return nil, err
	}
	skills, err := s.host.PrepareSkills(ctx, document)
	if err != nil {
		return nil, err
	}
	return skills[0], nil
}

// picks reports whether a run is within a rollout's percent. That rests on the skill's id and not on the rollout's name,
// so that a dry run, the real one and that of the next version pick the same runs.
func picks(request *model.RolloutRequest, runID string) bool {
	hash := sha256.Sum256([]byte(request.Skill.ID + " " + runID))
	return int(binary.BigEndian.Uint64(hash[:])%100) < *request.Percent
}
