package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/view"
)

type searcher func(service.Engine, context.Context, view.Reply, view.Search) error

func summaries(find searcher) func(*call) error {
	return func(c *call) error { return c.sendStreamed(find(c.Engine, c.ctx, c.reply(), c.search(false))) }
}

func inFull(find searcher) func(*call) error {
	return func(c *call) error { return c.sendStreamed(find(c.Engine, c.ctx, c.reply(), c.search(true))) }
}

func (c *call) search(full bool) view.Search {
	search := view.Search{
		Query: c.text("query"), FreeText: c.text("freeText"), Sort: c.text("sort"),
		Start: c.number("start"), Size: c.number("size"), Full: full,
	}
	if c.route.index("classifier") >= 0 {
		search.Classifiers, search.TopLevelOnly = c.list("classifier"), c.flag("topLevelOnly")
	}
	return search
}
