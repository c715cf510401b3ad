package api

import (
	"cmp"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func listCorrelated(c *call) error {
	out := c.reply()
	count, err := c.writeCorrelated(out, []string{c.text("name")}, c.text("correlationId"))
	if err == nil && count == 0 && c.respace() {
		return listCorrelated(c)
	}
	return c.sendStreamed(err)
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
	out, total := c.reply(), 0
	err := writeText(out, "{")
	for i := 0; i < len(ids) && err == nil; i++ {
		var key []byte
		if i > 0 {
			key = []byte(",")
		}
		if _, err = out.Write(append(jsonv.AppendString(key, ids[i]), ':')); err == nil {
			var count int
			count, err = c.writeCorrelated(out, workflows, ids[i])
			total += count
		}
	}
	if err == nil && total == 0 && c.replied == 0 && c.respace() {
		return sendGroups(c, workflowNames, ids)
	}
	if err == nil {
		err = writeText(out, "}")
	}
	return c.sendStreamed(err)
}

// writeCorrelated writes the list of the workflows' runs that have a correlation id, and counts them.
func (c *call) writeCorrelated(out view.Reply, workflows []string, correlationID string) (int, error) {
	if err := writeText(out, "["); err != nil {
		return 0, err
	}
	list := &view.List{Reply: out}
	for _, name := range workflows {
		ids, err := c.Engine.Correlated(c.ctx, name, correlationID, c.flag("includeClosed"))
		if err != nil {
			return 0, err
		}
		for _, id := range ids {
			leftOut, err := c.addRun(list, id)
			if errors.Is(leftOut, fault.ErrNotFound) { // it has been removed since it was listed
				leftOut = nil
			}
			if err = cmp.Or(err, leftOut); err != nil {
				return 0, err
			}
		}
	}
	return list.Count, writeText(out, "]")
}
