package retention

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
)

// Sweeps are a tenth of the shortest age apart, within these bounds.
const (
	minInterval = time.Second
	maxInterval = time.Minute
)

// Store is where runs are found.
type Store interface {
	Now() int64
	Run(ctx context.Context, key state.Key) (*state.Run, error)
	SearchRuns(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error)
}

// Engine renders and deletes runs. Either is a conflict if the run has changed since its header was seen.
type Engine interface {
	Export(ctx context.Context, out io.Writer, seen *state.Run) error
	Expire(seen *state.Run) error
}

// Sweeper carries out a Policy on one node.
type Sweeper struct {
	rules  []rule
	store  Store
	engine Engine
	logger *slog.Logger
	// archive is nil if runs are only deleted.
	archive *archive

	pageSize    int
	reportEvery time.Duration
}

// New returns a sweeper for a policy that was prepared.
func New(policy Policy, store Store, engine Engine, logger *slog.Logger) *Sweeper {
	s := &Sweeper{rules: policy.rules(), store: store, engine: engine, logger: logger, pageSize: 256, reportEvery: 10 * time.Second}
	if policy.Archive != "" {
		s.archive = newArchive(policy.Archive)
	}
	return s
}

// Routes implements feature.Feature. It has none.
func (*Sweeper) Routes() []route.Route { return nil }

// Run sweeps now and then. It finishes the chunk under way before it returns.
func (s *Sweeper) Run(ctx context.Context) error {
	if len(s.rules) == 0 {
		if s.archive != nil {
			s.logger.Warn("--archive has no effect without --retain or --retain-workflow")
		}
		return nil
	}
	interval := maxInterval
	for _, r := range s.rules {
		interval = max(min(interval, r.age/10), minInterval)
	}
	// Chance keeps nodes that started together from sweeping together.
	for pause(ctx, interval/2+rand.N(interval/2)) == nil {
		_, err := s.Sweep(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
			s.logger.Error("retention failed and will be tried again", "error", err)
		}
	}
	return ctx.Err()
}

// Sweep removes the runs that are past their age, and returns how many. It is not for concurrent use.
func (s *Sweeper) Sweep(ctx context.Context) (removed int, err error) {
	job := &sweep{Sweeper: s, reportAt: time.Now().Add(s.reportEvery)}
	for _, r := range s.rules {
		if err = job.apply(ctx, r); err != nil {
			break
		}
	}
	if job.removed > 0 {
		s.logger.Info("retention removed runs", "removed", job.removed)
	}
	return job.removed, err
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err()
}
