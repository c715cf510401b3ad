package validate

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

// maxVisits bounds how often the search for a cycle comes back to a workflow, each time by a way that leads to a later date.
const maxVisits = 8

// warnOfAwait checks that the workflow which a task awaits is known, and does not await this one in turn.
func (o *outline) warnOfAwait(r *report, s *step) {
	need, ok := kind.NeedOf(s.task)
	if !ok || need.Namespace != "" || r.full() {
		return
	}
	at := s.at.field("inputParameters")
	o.warnOfWorkflowName(r, at, "name", "", need.Workflow, 0)
	search := cycleSearch{goal: o.root.Name, latest: o.options.LatestWorkflow, days: map[string]int{}, visits: map[string]int{}}
	if way := search.from(need, []string{o.root.Name}, 0); way != nil {
		r.add(at.field("name"), "is in a cycle that never leads to an earlier partition, so its runs wait forever: %.500s", strings.Join(way, " needs "))
	}
}

// cycleSearch looks for a way back to a workflow, along awaits whose offsets do not add up to an earlier date.
type cycleSearch struct {
	goal   string
	latest func(name string) *model.WorkflowDef
	// days holds the highest sum of offsets with which each workflow has been reached.
	days, visits map[string]int
}

func (c *cycleSearch) from(need kind.Need, way []string, days int) []string {
	name := need.Workflow
	days += need.OffsetDays
	switch visits := c.visits[name]; {
	case !need.Relative || need.Namespace != "":
		return nil
	case name == c.goal && days >= 0:
		return append(way, name)
	case c.latest == nil || slices.Contains(way, name) || visits == maxVisits || visits > 0 && days <= c.days[name]:
		return nil
	}
	c.days[name] = days
	c.visits[name]++
	def := c.latest(name)
	if def == nil {
		return nil
	}
	for _, next := range kind.NeedsOf(def) {
		if found := c.from(next, append(way, name), days); found != nil {
			return found
		}
	}
	return nil
}
