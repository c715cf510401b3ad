package api

import (
	"cmp"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
)

func (c *call) prepareETags() error {
	switch tag := c.Route.ETag; {
	case c.Route.Has(route.Conditional):
		return c.readCondition()
	case tag != nil && c.guard.hasRole(tag.Role):
		return c.setETag(tag)
	}
	return nil
}

// setETag reads the tag before the thing. An edit in between then causes a needless conflict, and never hides one.
func (c *call) setETag(source *route.ETag) error {
	tag, err := source.Of(c.Ctx, c.Values[0].Text)
	if err == nil && tag != etag.Absent {
		c.reply.Header().Set("ETag", tag)
		c.NoStore()
	}
	return err
}

func (c *call) readCondition() error {
	header := c.request.Header
	condition := etag.Condition{Match: strings.Join(header["If-Match"], ","), NoneMatch: strings.Join(header["If-None-Match"], ",")}
	if cmp.Or(condition.Match, condition.NoneMatch) != "" {
		c.Ctx = etag.With(c.Ctx, condition)
	} else if header["If-Match"] != nil {
		return fault.Invalid("If-Match is empty: send the ETag that was read")
	}
	return nil
}
