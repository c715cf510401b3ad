package sqlstore

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// SurveyConns is how many connections a Driver has for surveys alone. One is left to the short ones.
	SurveyConns = 4
	// asideConns is how many of its other connections for reads may be busy with those that are store.Aside.
	asideConns = 2
)

// rationed is a Driver on which searches and large reads cannot take the connections that writes need for their look-ups.
// It passes every long survey on as store.Aside.
type rationed struct {
	Driver
	surveys, others chan struct{}
}

func ration(db Driver) Driver {
	return rationed{db, make(chan struct{}, SurveyConns-1), make(chan struct{}, asideConns)}
}

// Read implements Driver.
func (r rationed) Read(ctx context.Context, mode ReadMode, work func(Session) error) error {
	turns := r.others
	switch {
	case mode == ShortSurvey:
		return r.Driver.Read(ctx, Survey, work)
	case mode == Survey:
		ctx, turns = store.Aside(ctx), r.surveys
	case !store.IsAside(ctx):
		return r.Driver.Read(ctx, mode, work)
	}
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
		return r.Driver.Read(ctx, mode, work)
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(3 * ReadTimeout):
		return fault.Unavailable("too many searches and large reads are under way; try again")
	}
}
