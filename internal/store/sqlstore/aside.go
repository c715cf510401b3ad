package sqlstore

import (
	"context"

	"github.com/attacca-engine/attacca/internal/store"
)

// asideConns is how many of a driver's connections for look-ups may be busy with reads that are store.Aside.
const asideConns = 2

// rationed is a Driver on which large reads cannot take all the connections that writes need for their look-ups.
type rationed struct {
	Driver
	turns chan struct{}
}

func ration(db Driver) Driver { return rationed{db, make(chan struct{}, asideConns)} }

// Read implements Driver. Surveys have connections of their own.
func (r rationed) Read(ctx context.Context, mode ReadMode, work func(Session) error) error {
	if mode != Survey && store.IsAside(ctx) {
		select {
		case r.turns <- struct{}{}:
			defer func() { <-r.turns }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return r.Driver.Read(ctx, mode, work)
}
