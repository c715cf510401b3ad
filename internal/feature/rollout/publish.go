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
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// documentKind is that of publications, and is stored.
const documentKind store.Kind = "rollout"

// publication is what the catalog holds of a rollout. Its JSON is a storage format.
type publication struct {
	ID      string `json:"id"`
	Epoch   int64  `json:"epoch"`
	Created int64  `json:"created"`
	// ForNewRuns is set while new runs get the skill.
	ForNewRuns *model.RolloutRequest `json:"standing,omitzero"`

	where *query.Expr
	skill atomic.Pointer[decider.Skill]
}

// published is the publications of one metadata revision.
type published struct {
	view *catalog.View
	byID map[string]*publication
	// forNewRuns lists the oldest first, for each workflow name.
	forNewRuns map[string][]*publication
}

// publish brings a rollout's publication up to its entry, and sets the job going.
func (s *Service) publish(ctx context.Context, ref state.EntryRef) error {
	var epoch int64
	err := s.host.Catalog.PutDocument(ctx, documentKind, ref.ID, func() ([]byte, error) {
		row, err := s.table.Load(ctx, ref)
		if err != nil {
			return nil, err
		}
		epoch = row.Epoch
		if !row.exists() {
			return nil, nil
		}
		p := &publication{ID: row.ID, Epoch: row.Epoch, Created: row.Created}
		if row.Mode == active && row.forNewRuns() {
			p.ForNewRuns = row.Request
		}
		return wire.Encode(p)
	})
	if err != nil {
		return err
	}
	return s.edit(ctx, ref, func(row *rolloutRow) error {
		row.wake = true
		if epoch > row.Published {
			row.Published, row.Since = epoch, s.host.Now()
		}
		return nil
	})
}

func (s *Service) publishedIn(ctx context.Context, view *catalog.View) (*published, error) {
	if known := s.published.Load(); known != nil && known.view == view {
		return known, nil
	}
	documents, err := view.Documents(ctx, documentKind)
	if err != nil {
		return nil, err
	}
	publications := make([]*publication, len(documents))
	for i, document := range documents {
		if err := wire.DecodeStored(document.Body, &publications[i]); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(publications, func(a, b *publication) int { return cmp.Compare(a.Created, b.Created) })
	all := &published{view: view, byID: map[string]*publication{}, forNewRuns: map[string][]*publication{}}
	for _, p := range publications {
		all.byID[p.ID] = p
		if p.ForNewRuns == nil {
			continue
		}
		if p.where, err = query.Parse(query.Workflows, p.ForNewRuns.Query); err != nil {
			return nil, err
		}
		all.forNewRuns[p.ForNewRuns.WorkflowName] = append(all.forNewRuns[p.ForNewRuns.WorkflowName], p)
	}
	s.published.Store(all)
	return all, nil
}

func (all *published) has(rollout string) bool { return all.byID[rollout] != nil }

// starting gives a new run the skills of the rollouts for new runs, and tallies its verdicts.
func (s *Service) starting(ctx context.Context, view *catalog.View, name, runID string) (commands []decider.Command, tallies func() []state.EntryWrite, err error) {
	all, err := s.publishedIn(ctx, view)
	if err != nil || all.forNewRuns[name] == nil {
		return nil, nil, err
	}
	var given []*decider.RollOut
	for _, p := range all.forNewRuns[name] {
		if !picks(p.ForNewRuns, runID) {
			continue
		}
		skill := p.skill.Load()
		if skill == nil {
			if skill, err = s.prepare(ctx, p.ForNewRuns); err != nil {
				return nil, nil, err
			}
			p.skill.Store(skill)
		}
		command := &decider.RollOut{Sender: state.Sender{Name: p.ForNewRuns.Name, Rollout: p.ID}, Skill: skill, Where: p.where, Exists: all.has}
		given, commands = append(given, command), append(commands, command)
	}
	return commands, func() (writes []state.EntryWrite) {
		for _, command := range given {
			if mark := command.Mark; mark.InForce() {
				writes = append(writes, s.tally(mark.Rollout, runID, string(mark.Verdict)+" "+mark.Reason, mergeMillis))
			}
		}
		return writes
	}, nil
}

func (s *Service) prepare(ctx context.Context, request *model.RolloutRequest) (*decider.Skill, error) {
	skills, err := s.host.PrepareSkills(ctx, entries.Encode(request.Skill))
	if err != nil {
		return nil, err
	}
	return skills[0], nil
}

// picks reports whether a run is within a rollout's percent. That rests on the skill's id and not on the rollout's name,
// so that a dry run, the real one and that of the next version pick the same runs. So do all rollouts of versions.
func picks(request *model.RolloutRequest, runID string) bool {
	hash := sha256.Sum256([]byte(model.Value(request.Skill).ID + " " + runID))
	return int(binary.BigEndian.Uint64(hash[:])%100) < *request.Percent
}
