package httpapi

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/model"
)

func listCorrelated(c *call) error {
	runs, err := c.correlated(c.text("name"), c.text("correlationId"))
	if err == nil && len(runs) == 0 && c.respace() {
		return listCorrelated(c)
	}
	return c.sendList(runs, err)
}

func groupCorrelated(c *call) error {
	var ids []string
	if err := c.decode(&ids); err != nil {
		return err
	}
	return sendGroups(c, func() []string { return []string{c.text("name")} }, distinct(ids))
}

func groupCorrelatedBatch(c *call) error {
	var search model.CorrelationSearch
	if err := c.decode(&search); err != nil {
		return err
	}
	return sendGroups(c, func() []string { return distinct(search.WorkflowNames) }, distinct(search.CorrelationIDs))
}

// sendGroups answers with the runs of any of the workflows, under each correlation id.
func sendGroups(c *call, workflowNames func() []string, ids []string) error {
	workflows := workflowNames()
	if max(len(workflows), 1)*len(ids) > maxPage {
		return fault.Invalid("%d workflow names times %d correlation ids is more than the limit of %d", len(workflows), len(ids), maxPage)
	}
	groups := make([][]model.Raw, len(ids))
	var budget fault.Budget
	errs := c.each(len(ids), func(i int) error {
		for _, name := range workflows {
			runs, err := c.correlated(name, ids[i])
			if err != nil {
				return err
			}
			for _, run := range runs {
				if err := budget.Spend(len(run)); err != nil {
					return err
				}
			}
			groups[i] = append(groups[i], runs...)
		}
		return nil
	})
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(groups, func(runs []model.Raw) bool { return len(runs) > 0 }) && c.respace() {
		return sendGroups(c, workflowNames, ids)
	}
	return c.sendLists(ids, groups)
}

func (c *call) correlated(name, id string) ([]model.Raw, error) {
	return c.Engine.Correlated(c.ctx, name, id, c.flag("includeClosed"), c.flag("includeTasks"))
}
