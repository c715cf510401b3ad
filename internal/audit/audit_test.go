package audit

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

func TestOldLinesArePruned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		memory, err := sqlite.OpenMemory(ctx)
		if err != nil {
			t.Fatal(err)
		}
		defer memory.Close()
		log := Log{Ledger: store.DirectLedger(ctx, memory)}
		go log.Prune(ctx, time.Hour)
		for _, path := range []string{"/old", "/new"} {
			if err := log.Write(&Line{AuditEntry: model.AuditEntry{Path: path}}); err != nil {
				t.Fatal(err)
			}
			time.Sleep(40*time.Minute + time.Second)
		}
		if page, err := log.Find(ctx, Filter{Size: 5}); err != nil || len(page.Results) != 1 || !strings.Contains(string(page.Results[0]), "/new") {
			t.Errorf("got %v, %v", page, err)
		}
	})
}
