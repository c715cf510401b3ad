package schedule

import (
	"errors"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/view"
)

func TestSearches(t *testing.T) {
	n := launch(t)
	n.save(`"overlapPolicy": "QUEUE", "paused": true`)
	n.backfill(-2, 0)
	n.save(`"name": "Night shift", "description": "sweeps", "startWorkflowRequest": {"name": "missing"}`)
	n.at(1, "-2E -1Q 0Q 1F")
	for want, search := range map[string]view.Search{
		"4: 1F 0Q -1Q -2E": {FreeText: "*"},
		"4: -1Q -2E":       {Start: 2},
		"4: -2E 1F 0Q -1Q": {Sort: "state:ASC"},
		"3: 0Q -1Q -2E":    {Query: "s"},
		"2: 0Q -1Q":        {Query: `scheduleName IN (s) AND state IN ("QUEUED")`},
		"2: 1F -2E":        {Query: "scheduleName IN (s, Night shift) AND state IN (FAILED,EXECUTED)"},
		"1: -1Q":           {Query: fmt.Sprintf("scheduledTime>%d AND scheduledTime<%d", midnight-2*hour, midnight)},
		"1: 1F":            {Query: "workflowName=iss"},
		"1: 0Q":            {Query: "executionId=" + n.executions()[2].ExecutionID},
		"1: -2E":           {FreeText: n.runOf(0)},
		"0: ":              {Query: "scheduleName IN (s) AND Night shift"},
	} {
		search.Size = 9
		page, err := n.Executions(t.Context(), search)
		n.ok(err)
		n.equal(fmt.Sprint(search), fmt.Sprintf("%d: %s", page.TotalHits, summary(page.Results)), want)
	}
	for _, search := range []view.Search{{Query: "scheduledTime>yesterday"}, {Sort: "colour"}, {Sort: "state:UP"}} {
		_, err := n.Executions(t.Context(), search)
		n.equal(fmt.Sprint(search, " is refused"), errors.Is(err, fault.ErrInvalid), true)
	}

	for _, c := range []struct {
		filter Filter
		want   string
	}{
		{Filter{}, "[Night shift s]"}, {Filter{Sort: "createTime,name:DESC"}, "[s Night shift]"},
		{Filter{NamePart: "nIGHT"}, "[Night shift]"}, {Filter{FreeText: "sweep"}, "[Night shift]"},
		{Filter{Paused: new(true)}, "[s]"}, {Filter{Workflow: "jo"}, "[]"},
	} {
		found, err := n.Find(t.Context(), c.filter)
		n.ok(err)
		var names []string
		for _, schedule := range found {
			names = append(names, schedule.Name)
		}
		n.equal(fmt.Sprint(c.filter), names, c.want)
	}
}
