package retention

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/route"
)

// Sweeps are a tenth of the shortest age apart, within these bounds.
const (
	minInterval = time.Second
	maxInterval = time.Minute
)

// Sweeper carries out a Policy on one node.
type Sweeper struct {
	rules []rule
	host  *feature.Host
	// archive is nil if runs are only deleted.
	archive *archive

	pageSize    int
	reportEvery time.Duration
}

// New returns a sweeper for a policy that was prepared.
func New(host *feature.Host, policy Policy) *Sweeper {
	s := &Sweeper{rules: policy.rules(), host: host, pageSize: 256, reportEvery: 10 * time.Second}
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
			s.host.Logger.Warn("--archive has no effect without --retain or --retain-workflow")
		}
		return nil
	}
	shortest := slices.MinFunc(s.rules, func(a, b rule) int { return cmp.Compare(a.age, b.age) }).age
	interval := max(min(maxInterval, shortest/10), minInterval)
	// Chance keeps nodes that started together from sweeping together.
	for calm := s.host.Calm(); backoff.Sleep(ctx, interval/2+rand.N(interval/2)); calm = s.host.Calm() {
		s.host.Linger(calm, shortest)
		_, err := s.Sweep(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
			s.host.Logger.Error("retention failed and will be tried again", "error", err)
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
		s.host.Logger.Info("retention removed runs", "removed", job.removed)
	}
	return job.removed, err
}
