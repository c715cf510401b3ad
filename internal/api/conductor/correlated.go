package conductor

import (
	"cmp"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

type runsByCorrelation = route.Writer[map[string][]model.Workflow]

func (s *runs) correlatedRoutes() []route.Route {
	including := route.Options{route.Flag("includeClosed", false), route.Flag("includeTasks", false)}
	return []route.Route{
		route.Writes("GET /api/workflow/{name}/correlated/{correlationId}", route.Viewer, "List the runs with a correlation id", s.listCorrelated, including),
		route.TakesAndWrites("POST /api/workflow/{name}/correlated", route.Viewer, "List the runs for each of several correlation ids",
			s.groupCorrelated, including),
		route.TakesAndWrites("POST /api/workflow/correlated/batch", route.Viewer, "List the runs of several workflows for each correlation id",
			s.groupCorrelatedBatch, including),
	}
}

func (s *runs) listCorrelated(r *route.Request, out route.Writer[[]model.Workflow]) error {
	count, err := s.writeCorrelated(r, []string{r.Text("name")}, r.Text("correlationId"))
	if err == nil && count == 0 && r.RereadPlusAsSpace() {
		return s.listCorrelated(r, out)
	}
	return err
}

func (s *runs) groupCorrelated(r *route.Request, ids *[]string, out runsByCorrelation) error {
	count, err := s.writeGroups(r, []string{r.Text("name")}, route.Distinct(*ids))
	if err == nil && count == 0 && r.RereadPlusAsSpace() {
		return s.groupCorrelated(r, ids, out)
	}
	return err
}

func (s *runs) groupCorrelatedBatch(r *route.Request, search *model.CorrelationSearch, _ runsByCorrelation) error {
	_, err := s.writeGroups(r, route.Distinct(search.WorkflowNames), route.Distinct(search.CorrelationIDs))
	return err
}

// writeGroups writes the runs of any of the workflows under each correlation id, and counts them.
func (s *runs) writeGroups(r *route.Request, workflows, ids []string) (total int, err error) {
	if max(len(workflows), 1)*len(ids) > route.MaxList {
		return 0, fault.Invalid("%d workflow names times %d correlation ids is more than the limit of %d", len(workflows), len(ids), route.MaxList)
	}
	if err := writeText(r.Out, "{"); err != nil {
		return 0, err
	}
	groups := &view.List{Reply: r.Out}
	for _, id := range ids {
		if err := groups.Add(append(jsonv.AppendString(nil, id), ':')); err != nil {
			return 0, err
		}
		count, err := s.writeCorrelated(r, workflows, id)
		if err != nil {
			return 0, err
		}
		total += count
	}
	return total, writeText(r.Out, "}")
}

// writeCorrelated writes the list of the workflows' runs that have a correlation id, and counts them.
func (s *runs) writeCorrelated(r *route.Request, workflows []string, correlationID string) (int, error) {
	if err := writeText(r.Out, "["); err != nil {
		return 0, err
	}
	list := &view.List{Reply: r.Out}
	for _, name := range workflows {
		ids, err := s.view.Correlated(r.Ctx, name, correlationID, r.Flag("includeClosed"))
		if err != nil {
			return 0, err
		}
		for _, id := range ids {
			leftOut, err := s.addRun(r, list, id)
			if errors.Is(leftOut, fault.ErrNotFound) { // it has been removed since it was listed
				leftOut = nil
			}
			if err = cmp.Or(err, leftOut); err != nil {
				return 0, err
			}
		}
	}
	return list.Count, writeText(r.Out, "]")
}
