package stats

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func TestTheDefaultIsTheLastHourByTheMinute(t *testing.T) {
	got, err := newTally(Query{}, 10_000_000)
	if err != nil || got.From != 6_400_000 || got.To != 10_000_000 || got.StepSeconds != 60 || len(got.Points) != 60 || got.Points[59].Time != got.To {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestBadSpansAreRefused(t *testing.T) {
	for _, query := range []Query{{From: new(int64(10_000_000))}, {To: new(int64(0))}, {From: new(int64(0)), StepSeconds: 1}} {
		if _, err := newTally(query, 10_000_000); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%+v: got %v", query, err)
		}
	}
}

func TestPercentilesAreByNearestRank(t *testing.T) {
	sums, _ := newTally(Query{StepSeconds: 3600}, 1000)
	for duration := int64(200); duration > 0; duration-- {
		sums.add(store.Lifetime{Status: model.WorkflowCompleted, Start: 1, End: 1 + duration})
	}
	if got := sums.finish().Points[0]; got.P50 != 100 || got.P95 != 190 || got.P99 != 198 {
		t.Errorf("got %+v", got)
	}
}

func TestPointsAgreeWithCountingEachByItself(t *testing.T) {
	moment := func(t *rapid.T, low, high int64) int64 {
		return 500 * rapid.Int64Range(low/500, high/500).Draw(t, "time")
	}
	rapid.Check(t, func(t *rapid.T) {
		from, to := moment(t, 2000, 4000), moment(t, 4500, 9000)
		sums, _ := newTally(Query{From: &from, To: &to, StepSeconds: rapid.IntRange(1, 3).Draw(t, "step")}, 0)
		lives := rapid.SliceOf(rapid.Custom(func(t *rapid.T) store.Lifetime {
			life := store.Lifetime{Status: rapid.SampledFrom(model.WorkflowRunning.Values()).Draw(t, "status"), Start: moment(t, 0, to)}
			if life.Status.Terminal() {
				life.End = moment(t, max(life.Start, from), 12_000)
			}
			return life
		})).Draw(t, "runs")
		for _, life := range lives {
			sums.add(life)
		}
		count := func(matches func(store.Lifetime) bool) int {
			return len(lives) - len(slices.DeleteFunc(slices.Clone(lives), matches))
		}
		after, stats := from-1, sums.finish()
		for _, point := range stats.Points {
			within := func(time int64) bool { return time > after && time <= point.Time }
			ended := func(status model.WorkflowStatus) int {
				return count(func(l store.Lifetime) bool { return l.Status == status && within(l.End) })
			}
			want := model.RunCounts{
				Started: count(func(l store.Lifetime) bool { return within(l.Start) }), Completed: ended(model.WorkflowCompleted),
				Failed: ended(model.WorkflowFailed), TimedOut: ended(model.WorkflowTimedOut), Terminated: ended(model.WorkflowTerminated),
			}
			open := count(func(l store.Lifetime) bool { return l.Start <= point.Time && (l.End == 0 || l.End > point.Time) })
			if point.RunCounts != want || point.Open != open {
				t.Fatalf("got %+v, want %+v and %d open", point, want, open)
			}
			after = point.Time
		}
		if last := stats.Points[len(stats.Points)-1]; len(lives) > 0 && stats.Workflows[0].Running != last.Open {
			t.Fatalf("%+v disagrees with %+v", stats.Workflows, last)
		}
	})
}
