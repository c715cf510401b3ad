package storetest

import (
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func withQuota(quota state.Quota, change *state.Change) *state.Change {
	change.Quota = quota
	return change
}

func (f *fixture) setStatus(key state.Key, status model.WorkflowStatus) *state.Change {
	return with(f.step(key), func(c *state.Change) { c.After.Status = status })
}

// With many sub-workflows open, the store goes by a tally for a while, and must answer the same.
func (contract) MaxOpenRuns(f *fixture) {
	key := state.Key(10_000)
	for _, children := range []int{1, 2500} {
		var starts []*state.Change
		for range children {
			key++
			starts = append(starts, with(Start(key), func(c *state.Change) { c.After.ParentID = "parent" }))
		}
		f.apply(starts...)
		first, quota := state.Key(children), state.Quota{MaxOpenRuns: 3}
		full := &state.QuotaError{Name: state.MaxOpenRuns, Limit: 3}
		f.apply(Start(first)) // before there was a quota
		f.apply(f.setStatus(first, model.WorkflowPaused))
		ended := with(Start(first+1), func(c *state.Change) { c.After.Status = model.WorkflowFailed })
		f.apply(withQuota(quota, ended), withQuota(quota, Start(first+2)))
		f.apply(withQuota(quota, f.setStatus(first+1, model.WorkflowRunning)))
		f.refuse(withQuota(quota, Start(first+3)), full)
		same(f, "open top runs", must(f.s.OpenTopRuns(f.Context()))(f), 3)

		f.apply(withQuota(quota, f.setStatus(first+1, model.WorkflowFailed)))
		f.judge([]*state.Change{withQuota(quota, Start(first+3)), withQuota(quota, Start(first+4))}, nil, full)
		f.apply(withQuota(quota, f.setStatus(first+1, model.WorkflowRunning))) // a retry is exempt, and then counts
		f.apply(withQuota(quota, f.setStatus(first, model.WorkflowTerminated)))
		f.refuse(withQuota(quota, Start(first+4)), full)
		f.now += state.TallyMillis
		f.refuse(withQuota(quota, Start(first+4)), full)
		for i := range state.Key(3) {
			f.apply(withQuota(quota, f.setStatus(first+1+i, model.WorkflowTerminated)))
		}
	}
}

// Runs that end unknown to the quota show when the store counts.
func (contract) AFullQuotaRefusesWithoutCounting(f *fixture) {
	const most = 2100
	quota, full := state.Quota{MaxOpenRuns: most}, &state.QuotaError{Name: state.MaxOpenRuns, Limit: most}
	var starts []*state.Change
	for key := range state.Key(most) {
		starts = append(starts, Start(key+1))
	}
	f.apply(starts...)
	f.refuse(withQuota(quota, Start(5000)), full)
	same(f, "the tally", must(f.s.LimitUse(f.Context(), quota.Tally(f.now), f.now))(f).HandedOut, most)
	f.apply(f.setStatus(1, model.WorkflowTerminated))
	f.now += state.TallyMillis - 1
	f.refuse(withQuota(quota, Start(5000)), full)
	f.now++
	f.apply(withQuota(quota, Start(5000)))

	f.apply(f.setStatus(2, model.WorkflowTerminated)) // while the quota was lifted
	quota.Since = f.now + 1
	f.judge([]*state.Change{withQuota(quota, Start(5001)), withQuota(quota, Start(5002))}, nil, full)
}

func (contract) StartsPerSecond(f *fixture) {
	quota, tooFast := state.Quota{StartsPerSecond: 3}, &state.QuotaError{Name: state.StartsPerSecond, Limit: 3}
	f.apply(withQuota(quota, Start(1)))
	f.refuse(withQuota(quota, Start(1)), store.ErrStale) // which uses nothing up
	f.now += 600
	f.judge([]*state.Change{withQuota(quota, Start(2)), withQuota(quota, Start(3)), withQuota(quota, Start(4))}, nil, nil, tooFast)
	f.now += 399
	f.refuse(withQuota(quota, Start(4)), tooFast)
	f.now++
	f.judge([]*state.Change{withQuota(quota, Start(4)), withQuota(quota, Start(5))}, nil, tooFast)
	same(f, "starts in the window", must(f.s.LimitUse(f.Context(), quota.Window(), f.now))(f).HandedOut, 3)
}

func (contract) RacingStartsUnderAQuota(f *fixture) {
	var keys atomic.Int64
	for _, quota := range []state.Quota{{MaxOpenRuns: 10}, {StartsPerSecond: 10}} {
		var started atomic.Int64
		f.race(func(f *fixture) {
			for range 6 {
				if f.commit(store.Batch{Changes: []*state.Change{withQuota(quota, Start(state.Key(keys.Add(1))))}}).Refusals[0] == nil {
					started.Add(1)
				}
			}
		})
		same(f, "starts", started.Load(), 10)
	}
}
