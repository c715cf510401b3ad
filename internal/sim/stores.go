package sim

import (
	"context"

	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

// usedStores spares the next seed a schema and its statements, which would be a tenth of its cost.
var usedStores = make(chan *sqlite.Store, 4)

// takeStore returns an empty store.
func takeStore() (*sqlite.Store, error) {
	select {
	case used := <-usedStores:
		return used.Recycle(context.Background())
	default:
		return sqlite.OpenMemory(context.Background())
	}
}

func giveBack(used *sqlite.Store) {
	select {
	case usedStores <- used:
	default:
		_ = used.Close() // nothing in it is wanted
	}
}
