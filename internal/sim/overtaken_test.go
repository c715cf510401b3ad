package sim

import (
	"context"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task/vector"
	"github.com/attacca-engine/attacca/model"
)

// overtaken is a store that lets something happen once, before a write of definitions or the read of a vector.
type overtaken struct {
	store.Store
	by func()
}

func (o *overtaken) yield() {
	if by := o.by; by != nil {
		o.by = nil
		by()
	}
}

func (o *overtaken) Entry(ctx context.Context, ref state.EntryRef) (*state.Entry, error) {
	if ref.Kind == "vector" {
		o.yield()
	}
	return o.Store.Entry(ctx, ref)
}

func (o *overtaken) WriteDocuments(ctx context.Context, revision int64, put, drop []store.Document) error {
	o.yield()
	return o.Store.WriteDocuments(ctx, revision, put, drop)
}

// race has one node serve first, and then all of the fast requests while another is in the middle of slow.
func (s scene) race(with extras, first, slow func(context.Context, *node) error, fast ...func(context.Context, *node) error) {
	s.shared, s.extras = true, with
	s.replace(s.live[0])
	s.mustAsk("begin", first)
	second := s.boot()
	defer s.crash(second)
	delayed := &overtaken{second.store.Store, func() {
		for _, request := range fast {
			s.mustAsk("overtake", request)
		}
	}}
	second.store.Store = delayed
	err := slow(context.Background(), second)
	s.expect(err == nil && delayed.by == nil, "the slow request to be overtaken, and to succeed: %v", err)
}

func TestADocumentDoesNotLandInAnIndexThatWasDeletedAndMadeAgain(t *testing.T) {
	put := func(id string) func(context.Context, *node) error {
		return func(ctx context.Context, n *node) error {
			return n.vectors.Put(ctx, vector.Place{Index: vectorIndex, Namespace: "all"}, vector.Document{ID: id, Vector: []float32{1}})
		}
	}
	runScenario(t, 0, func(s scene) {
		s.race(withVectors, put("first"), put("slow"), func(ctx context.Context, n *node) error { return n.vectors.DeleteIndex(ctx, vectorIndex) }, put("fast"))
		found, err := s.live[0].vectors.Documents(context.Background(), vectorIndex, "", "", 0, 10)
		s.expect(err == nil && found.TotalHits == 2, "two documents, not %+v: %v", found, err)
	})
}

func TestAReplacedDescriptionOfAJobWritesNothingMore(t *testing.T) {
	current := registering(model.Job{Name: describedJob, Attempts: 1}, model.JobDeploy)
	for name, replaced := range map[string]model.Job{
		"attempts": {Name: describedJob, Attempts: 2},
		"schedule": {Name: describedJob, Attempts: 1, Size: 2, Schedule: &model.JobSchedule{CronExpression: "0 0 0 1 6 *"}},
	} {
		t.Run(name, func(t *testing.T) {
			runScenario(t, 0, func(s scene) { s.race(withRegistration, current, registering(replaced, model.JobWork), current) })
		})
	}
}
