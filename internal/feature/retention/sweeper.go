package retention

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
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
	policy Policy
	rules  []rule
	host   *feature.Host
	// archive is nil if runs are only deleted.
	archive *archive

	pageSize    int
	reportEvery time.Duration
}

// New returns a sweeper for a policy that was prepared.
func New(host *feature.Host, policy Policy) *Sweeper {
	s := &Sweeper{policy: policy, rules: policy.rules(), host: host, pageSize: 256, reportEvery: 10 * time.Second}
	if policy.Archive != "" {
		s.archive = newArchive(policy.Archive, policy.Subfolder)
	}
	return s
}

// Routes implements feature.Feature. It has none.
func (*Sweeper) Routes() []route.Route { return nil }

// Run sweeps now and then. It finishes the chunk under way before it returns, and before it follows a new age.
func (s *Sweeper) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		policy := s.policy
		var changed <-chan struct{}
		policy.Age, changed = s.age()
		s.rules = policy.rules()
		current, end := context.WithCancel(ctx)
		var sweeping sync.WaitGroup
		if len(s.rules) > 0 {
			sweeping.Go(func() { s.keepSweeping(current) })
		} else if changed == nil {
			end()
			return nil
		}
		for age := policy.Age; age == policy.Age && ctx.Err() == nil; age, changed = s.age() {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
		end()
		sweeping.Wait()
	}
	return ctx.Err()
}

func (s *Sweeper) age() (time.Duration, <-chan struct{}) {
	if s.policy.Override == nil {
		return s.policy.Age, nil
	}
	age, set, changed := s.policy.Override()
	if !set {
		age = s.policy.Age
	}
	return age, changed
}

func (s *Sweeper) keepSweeping(ctx context.Context) {
	shortest := slices.MinFunc(s.rules, func(a, b rule) int { return cmp.Compare(a.age, b.age) }).age
	interval := max(min(maxInterval, shortest/10), minInterval)
	// Chance keeps nodes that started together from sweeping together.
	for calm := s.host.Calm(); backoff.Sleep(ctx, interval/2+rand.N(interval/2)); calm = s.host.Calm() {
		lingering, end := context.WithCancel(calm)
		stop := context.AfterFunc(ctx, end)
		s.host.Linger(lingering, shortest)
		stop()
		end()
		_, err := s.Sweep(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
			s.host.Logger.Error("retention failed and will be tried again", "error", err)
		}
	}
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
