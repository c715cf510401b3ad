package retention

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

func TestEachWorkflowIsKeptForItsOwnAge(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *node) {
		for _, name := range []string{"brief", "forever", "long", "usual"} {
			n.start(name, completes)
		}
		n.start("usual", fails)
		n.start("usual", waits)
		check(t, n.Pause(t.Context(), n.start("usual", waits)))
		check(t, n.Terminate(t.Context(), n.start("usual", waits), "", false))
		wantRemoved(t, n.sweeper(Policy{}, 1000*day), 0)

		policy := Policy{Age: 7 * day, ByWorkflow: map[string]time.Duration{"brief": day, "forever": 0, "long": 30 * day}}
		wantRemoved(t, n.sweeper(policy, day-time.Hour), 0)
		wantRemoved(t, n.sweeper(Policy{ByWorkflow: policy.ByWorkflow}, 8*day), 1)
		wantRemoved(t, n.sweeper(policy, 8*day), 3)
		n.wantStored("forever COMPLETED", "long COMPLETED", "usual PAUSED", "usual RUNNING")
		wantRemoved(t, n.sweeper(policy, 1000*day), 1)
		n.wantStored("forever COMPLETED", "usual PAUSED", "usual RUNNING")
	})
}

func TestRunsBelowAnOpenRunStay(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *node) {
		root := n.start("a", calls("b", calls("c", completes))+","+waits)
		n.awaitStored("a RUNNING", "b COMPLETED", "c COMPLETED")
		n.start("z", completes)
		s := n.sweeper(Policy{Age: day}, 2*day)
		s.pageSize = 1 // the runs that stay fill whole pages
		wantRemoved(t, s, 1)
		n.wantStored("a RUNNING", "b COMPLETED", "c COMPLETED")
		check(t, n.Terminate(t.Context(), root, "", false))
		feature.NewHost(n.Engine, engine.Options{Store: n.Store}).Launch(n.sweeper(Policy{Age: time.Millisecond}, 0))
		n.awaitStored()
	})
}

// meddler acts between a sweep's judgement of a run and its deletion.
type meddler struct {
	feature.Engine
	before func(run *state.Run)
}

func (m meddler) Expire(seen *state.Run) error {
	m.before(seen)
	return m.Engine.Expire(seen)
}

func TestARunThatIsReopenedMeanwhileSurvives(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *node) {
		n.start("ends again", completes)
		check(t, n.Terminate(t.Context(), n.start("stays open", waits), "", false))
		s := n.sweeper(Policy{Age: day, Archive: t.TempDir()}, 2*day)
		s.host.Engine = meddler{n.Engine, func(run *state.Run) {
			if err := n.Restart(t.Context(), run.ID, false); err != nil {
				t.Error(err)
			}
		}}
		wantRemoved(t, s, 0)
		n.wantStored("ends again COMPLETED", "stays open RUNNING")
	})
}

func TestTheArchiveHoldsWhatTheAPIShowed(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *node) {
		folder := filepath.Join(t.TempDir(), "new", "archive")
		id := n.startWith("large", completes, fmt.Sprintf(`{"text": %q}`, strings.Repeat("two\nlines ", 50_000)))
		shown, err := n.Workflow(t.Context(), id, true)
		check(t, err)
		summary := n.start("removed by the route", completes)
		check(t, n.Remove(t.Context(), summary, true))
		n.wantStored("large COMPLETED", "removed by the route COMPLETED")

		s := n.sweeper(Policy{Age: day, Archive: folder}, 2*day)
		var early atomic.Int64
		s.host.Engine = meddler{n.Engine, func(run *state.Run) {
			if archived(t, folder)[run.ID] == "" {
				early.Add(1)
			}
		}}
		wantRemoved(t, s, 2)
		n.wantStored()
		if lines := archived(t, folder); lines[id] != string(shown)+"\n" || lines[summary] == "" || early.Load() > 0 {
			t.Errorf("%d runs were deleted before they were archived; the archive holds %.300q", early.Load(), lines)
		}
		key, _ := state.KeyIn(id)
		if _, err := n.Store.Blob(t.Context(), key, 1); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("reading the removed run's input gave the error %v", err)
		}
	})
}

func TestNothingIsDeletedWhileTheArchiveFails(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *node) {
		folder := filepath.Join(t.TempDir(), "archive")
		n.start("a", completes)
		s := n.sweeper(Policy{Age: day, Archive: folder}, 2*day)
		check(t, os.Remove(folder))
		if _, err := s.Sweep(t.Context()); err == nil || !strings.Contains(err.Error(), folder) {
			t.Errorf("got the error %v, want one that names the folder", err)
		}
		n.wantStored("a COMPLETED")
		check(t, os.Mkdir(folder, 0o700))
		wantRemoved(t, s, 1)
	})
}

func TestAFailedWriteLeavesNoHalfLine(t *testing.T) {
	folder, now := t.TempDir(), time.Now()
	a := newArchive(folder, "")
	for _, step := range []struct {
		text string
		err  error
	}{{`{"workflowId": "a"}` + "\n", nil}, {strings.Repeat("{", 1<<20), io.ErrShortWrite}, {`{"workflowId": "b"}` + "\n", nil}} {
		err := a.add(now, func(file io.Writer) error {
			_, err := io.WriteString(file, step.text)
			return errors.Join(err, step.err)
		})
		if !errors.Is(err, step.err) {
			t.Fatalf("got the error %v, want %v", err, step.err)
		}
	}
	if lines := archived(t, folder); len(lines) != 2 {
		t.Errorf("the archive holds %q", lines)
	}
}

func TestALongSweepGoesPageByPageAndReports(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *node) {
		for range 25 {
			n.start("a", completes)
		}
		s := n.sweeper(Policy{Age: day}, 2*day)
		s.pageSize, s.reportEvery = 10, 0
		wantRemoved(t, s, 25)
		for _, want := range []string{`is removing runs" removed=10 reached=`, `is removing runs" removed=20 `, `removed runs" removed=25`} {
			if !strings.Contains(n.log.String(), want) {
				t.Errorf("the log lacks %q:\n%s", want, &n.log)
			}
		}
	})
}

// sameEnd is a store whose runs all ended in one millisecond, and are still cancelling their tasks.
type sameEnd struct {
	feature.Store
	runs, listed int
}

func (s *sameEnd) SearchRuns(_ context.Context, search store.Search[state.Run]) (page store.Page[state.Run], err error) {
	for i := search.Start; i < min(search.Start+search.Size, s.runs) && s.listed < 10*s.runs; i++ {
		s.listed++
		page.Hits = append(page.Hits, &state.Run{Key: state.Key(i + 1), EndTime: 1, RunDetail: state.RunDetail{Draining: true}})
	}
	return page, nil
}

func TestRunsWithOneEndTimeAreEachCheckedOnce(t *testing.T) {
	runs := &sameEnd{runs: 1000}
	wantRemoved(t, New(&feature.Host{Store: runs, Runtime: later{by: 2 * day}}, Policy{Age: day}), 0)
	if runs.listed != runs.runs {
		t.Errorf("%d runs were listed %d times", runs.runs, runs.listed)
	}
}

func TestAChunkIsBoundedByItsRows(t *testing.T) {
	var runs []*state.Run
	for _, tasks := range []int{900, 900, 900, 50_000, 1, 1} {
		runs = append(runs, &state.Run{RunDetail: state.RunDetail{LastTask: tasks}})
	}
	for _, want := range []int{2, 1, 1, 2} {
		var chunk []*state.Run
		if chunk, runs = nextChunk(runs); len(chunk) != want {
			t.Fatalf("got a chunk of %d runs, want %d", len(chunk), want)
		}
	}
}

func TestNodesSweepTogether(t *testing.T) {
	const runs = 60
	url, folder := pgtest.URL(t), t.TempDir()
	nodes := []*node{onPostgres(t, url), onPostgres(t, url), onPostgres(t, url)}
	for i := range runs {
		nodes[i%len(nodes)].start("a", completes)
	}
	var removed atomic.Int64
	for round := 0; round < runs && removed.Load() < runs; round++ {
		var sweeping sync.WaitGroup
		for _, n := range nodes {
			s := n.sweeper(Policy{Age: day, Archive: folder}, 2*day)
			s.pageSize = 8
			sweeping.Go(func() {
				count, err := s.Sweep(t.Context())
				if removed.Add(int64(count)); err != nil || strings.Contains(n.log.String(), "ERROR") {
					t.Errorf("got the error %v and the log:\n%s", err, &n.log)
				}
			})
		}
		sweeping.Wait()
	}
	nodes[0].wantStored()
	if lines := archived(t, folder); removed.Load() != runs || len(lines) != runs {
		t.Errorf("of %d runs, %d were removed and %d archived", runs, removed.Load(), len(lines))
	}
}

func TestAPolicyThatCannotWorkIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	for want, policy := range map[string]Policy{
		"--retain -1h":            {Age: -time.Hour},
		"--retain-workflow a=-1h": {ByWorkflow: map[string]time.Duration{"a": -time.Hour}},
		"--archive: ":             {Age: day, Archive: file},
	} {
		if err := policy.Prepare(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
