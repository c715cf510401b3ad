package catalog

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Rollouts returns the notices of all rollouts, which the catalog does not look into or remember.
func (v *View) Rollouts(ctx context.Context) ([]store.Document, error) {
	return v.catalog.all(ctx, store.Rollouts)
}

// PostRollout stores what read returns as a rollout's notice, or drops the notice if that is nil.
// It raises the revision in either case, so that a call which read earlier cannot write later.
func (c *Catalog) PostRollout(ctx context.Context, name string, read func() ([]byte, error)) error {
	return c.write(ctx, func() (put, drop []store.Document, err error) {
		body, err := read()
		notice := []store.Document{{Kind: store.Rollouts, Name: name, Body: body}}
		if body == nil {
			return nil, notice, err
		}
		return notice, nil, err
	})
}

// SkillWarnings lists the likely mistakes in a valid skill.
func (c *Catalog) SkillWarnings(ctx context.Context, skill *model.Skill) (warnings []validate.Warning, err error) {
	err = c.check(ctx, func(options validate.Options) fault.Violations {
		warnings = validate.SkillWarnings(skill, options)
		return nil
	})
	return warnings, err
}
