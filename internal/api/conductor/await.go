package conductor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxAwaitMillis = 30_000
	// maxWatched is lower than maxParts, since any change of one run has them all read.
	maxWatched = 100
	// A reply takes no further run once it holds this much. The rest are in the next.
	maxEndsBytes = 16 << 20
)

func (s *runs) awaitRoutes() []route.Route {
	return []route.Route{
		route.TakesAndWrites("POST /api/workflow/bulk/await", route.Viewer, "Wait until one of some runs has ended, and list those that have", s.awaitEnds),
		route.TakesAndReturns("POST /api/workflow/bulk/watch", route.Viewer, "Wait until one of some runs has changed, and return the new cursors", s.awaitChanges),
	}
}

// checkWait returns how long to wait for so many runs, which a request lists under a name.
func checkWait(name string, count, most, millis int) (time.Duration, error) {
	switch {
	case count < 1 || count > most:
		return 0, fault.Invalid("%s must name 1 to %d runs, but names %d", name, most, count)
	case millis < 0 || millis > maxAwaitMillis:
		return 0, fault.Invalid("waitMillis %s, but is %d", waitRange(maxAwaitMillis), millis)
	}
	return time.Duration(millis) * time.Millisecond, nil
}

func (s *runs) awaitEnds(r *route.Request, request *model.AwaitRequest, out route.Writer[[]model.RunEnd]) error {
	timeout, err := checkWait("workflowIds", len(request.WorkflowIDs), maxParts, request.WaitMillis)
	if err != nil {
		return err
	}
	endings, err := s.engine.AwaitEnds(r.Ctx, route.Distinct(request.WorkflowIDs), timeout)
	if err != nil && r.Ctx.Err() == nil { // a client that hangs up is no failure of the server's
		return err
	}
	list := &view.List{Reply: out}
	err = writeText(out, "[")
	for i := 0; i < len(endings) && err == nil && list.Bytes < maxEndsBytes; i++ {
		err = s.addEnding(r, list, endings[i])
	}
	return cmp.Or(err, writeText(out, "]"))
}

func (s *runs) addEnding(r *route.Request, list *view.List, ending engine.Ending) error {
	var failure error
	if ending.Run == nil {
		failure = engine.NoSuchRun(ending.ID)
	} else if ending.Run.Damaged() { // its output may be missing
		failure = fault.Conflict("%s", ending.Run.Reason)
	} else if begun, err := list.AddWritten(func() error { return s.view.WriteEnd(r.Ctx, list, ending.Run) }); begun || err == nil {
		return err
	} else {
		failure = err
	}
	end, err := wire.Encode(model.RunEnd{WorkflowID: ending.ID, Error: r.Describe(failure)})
	return cmp.Or(err, list.Add(end))
}

func (s *runs) awaitChanges(r *route.Request, request *model.WatchRequest) (map[string]string, error) {
	timeout, err := checkWait("cursors", len(request.Cursors), maxWatched, request.WaitMillis)
	if err != nil {
		return nil, err
	}
	changed, err := s.engine.AwaitChanges(r.Ctx, slices.Sorted(maps.Keys(request.Cursors)), request.Cursors, timeout)
	if r.Ctx.Err() != nil { // as in awaitEnds
		err = nil
	}
	return changed, err
}
