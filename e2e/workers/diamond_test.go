package workers

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

const nights = 30

// corners are listed downstream first, so that in a backfill the waits begin before what they wait for.
var corners = []string{"report", "forecast", "revenue", "orders"}

// resultsOf returns each job's result for the number in a night's file.
func resultsOf(n int) map[string]int {
	job := func(n int) int { return 4*n + 6 }
	orders := job(n)
	revenue, forecast := job(orders), job(2*orders)
	return map[string]int{"orders": orders, "revenue": revenue, "forecast": forecast, "report": job(revenue + forecast)}
}

func TestADiamondOfJobsInThreeLanguages(t *testing.T) {
	t.Parallel()
	stores := map[string]func(testing.TB) string{"SQLite": func(testing.TB) string { return "" }, "PostgreSQL": pgtest.URL}
	together(t, stores, func(t *testing.T, db func(testing.TB) string) {
		programs := map[string][]string{}
		for name, program := range languages {
			programs[name] = program(t)
		}
		d := diamond{folder: t.TempDir(), programs: programs, numbers: map[string]int{}}
		d.rig = newRig(t, nil, harness.Options{DB: db(t)}).with("DIAMOND_DIR=" + d.folder)
		d.story()
	})
}

type diamond struct {
	rig
	folder   string
	programs map[string][]string
	// numbers has what is in each night's file.
	numbers map[string]int
}

// cell is a job and a night.
type cell struct{ WorkflowName, Partition string }

type current struct {
	cell
	WorkflowID, Status string
	Stale              bool
}

func (d diamond) story() {
	d.work("go")
	d.work("java")
	python := d.work("python")
	first := time.Now().UTC().AddDate(0, 0, -nights-2).Truncate(24 * time.Hour)
	for i := range nights {
		d.write(first.AddDate(0, 0, i-1).Format(time.DateOnly), 100+i)
	}
	for _, name := range corners {
		harness.Eventually(d.t, func() error { return d.PauseSchedule(d.ctx, name, "tonight is not part of the test") })
	}
	d.ok(d.PauseQueue(d.ctx, "forecast_process")) // so that there are shards left to kill its worker in
	for _, name := range corners {
		_, err := d.BackfillSchedule(d.ctx, name, first, first.AddDate(0, 0, nights))
		d.ok(err)
	}

	d.killMidway(python)
	d.work("python")
	d.node.Restart()
	before := d.awaitResults()

	wrong := first.AddDate(0, 0, 11).Format(time.DateOnly)
	d.write(wrong, 7777)
	redone, err := d.Redo(d.ctx, model.RedoRequest{WorkflowName: "orders", Partition: wrong, Downstream: true})
	d.ok(err)
	d.equal("how many runs the redo lists", len(redone), "4")
	for at, run := range d.awaitResults() {
		if replaced := run.WorkflowID != before[at].WorkflowID; replaced != (at.Partition == wrong) {
			d.t.Errorf("%v has been recomputed: %t", at, replaced)
		}
	}
	var all model.SearchResult[struct{}]
	d.node.Must(http.MethodGet, "/workflow/search?size=1&query=workflowType+IN+(orders,revenue,forecast,report)", nil, &all)
	d.equal("how many runs there have been", all.TotalHits, strconv.Itoa(4*nights+4))
}

func (d diamond) work(language string) *harness.Process {
	d.program = d.programs[language]
	return d.with("WORKER_CONCURRENCY=2").spawn("diamond")
}

func (d diamond) write(night string, number int) {
	d.numbers[night] = number
	d.ok(os.WriteFile(filepath.Join(d.folder, night), []byte(strconv.Itoa(number)), 0o600))
}

// killMidway kills the Python worker while it holds a task. It is frozen for the look, so that the task is still held.
func (d diamond) killMidway(python *harness.Process) {
	harness.Eventually(d.t, func() error {
		python.Stop()
		d.ok(d.ResumeQueue(d.ctx, "forecast_process"))
		var held model.SearchResult[struct{}]
		d.node.Must(http.MethodGet, "/tasks/search?size=1&query=taskType+IN+(forecast_process)+AND+status+IN+(IN_PROGRESS)", nil, &held)
		if held.TotalHits == 0 {
			python.Continue()
			return fmt.Errorf("the worker holds no shard")
		}
		return nil
	})
	python.Kill()
}

// awaitResults waits until the current runs have completed and are not stale, and checks them against the files.
func (d diamond) awaitResults() (runs map[cell]current) {
	d.t.Helper()
	harness.Eventually(d.t, func() error {
		time.Sleep(100 * time.Millisecond)
		var page model.SearchResult[current]
		bounds := slices.Sorted(maps.Keys(d.numbers))
		d.node.Must(http.MethodGet, fmt.Sprintf("/partitions?size=200&from=%s&to=%s", bounds[0], bounds[nights-1]), nil, &page)
		runs = map[cell]current{}
		for _, run := range page.Results {
			if run.Status != "COMPLETED" || run.Stale {
				return fmt.Errorf("a current run is %+v", run)
			}
			runs[run.cell] = run
		}
		if len(runs) != 4*nights {
			return fmt.Errorf("there are %d current runs", len(runs))
		}
		return nil
	})
	for at, run := range runs {
		var output struct{ Result int }
		d.ok(d.Await(d.ctx, run.WorkflowID, &output))
		d.equal(fmt.Sprint("the result of ", at), output.Result, strconv.Itoa(resultsOf(d.numbers[at.Partition])[at.WorkflowName]))
	}
	return runs
}
