package job

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

func TestAnyWorkerFinishesChangesThatWereCutShort(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := sqlite.OpenMemory(t.Context())
	ok(err)
	options := engine.Options{Store: db, Catalog: catalog.New(db, catalog.Options{Now: func() int64 { return time.Now().UnixMilli() }})}
	e := engine.New(options)
	host := feature.NewHost(e, options)
	scheduler := schedule.New(host)
	jobs := New(host, scheduler)
	e.Launch()
	t.Cleanup(func() {
		e.Stop(0)
		ok(db.Close())
	})

	job := model.Job{Name: "j", Schedule: &model.JobSchedule{CronExpression: "0 1 1 1 *"}}
	_, err = jobs.Register(t.Context(), job, model.JobWork, func(string) error { return nil })
	ok(err)
	// Each change ends with the entry's commit. The second does not repeat what the first has changed.
	for _, change := range []func(){
		func() { job.Attempts, job.Schedule = 7, &model.JobSchedule{CronExpression: "0 2 1 1 *"} },
		func() { job.LeaseSeconds = 9 },
	} {
		change()
		ctx, die := context.WithCancel(t.Context())
		if _, err := jobs.Register(ctx, job, model.JobWork, func(string) error { die(); return nil }); !errors.Is(err, context.Canceled) {
			t.Fatalf("the call that was cut short gave %v", err)
		}
	}

	version, err := jobs.Register(t.Context(), job, model.JobWork, func(what string) error { return errors.New(what + " is forbidden") })
	ok(err)
	view, err := host.Catalog.Fresh(t.Context())
	ok(err)
	def, err := view.TaskDef(t.Context(), "j_reduce")
	ok(err)
	stored, err := scheduler.Get(t.Context(), "j")
	ok(err)
	if version.Version != 3 || def.RetryCount != 6 || def.ResponseTimeoutSeconds != 9 || stored.CronExpression != "0 2 1 1 *" {
		t.Errorf("got %+v, %+v and %+v", version, def, stored)
	}
}
