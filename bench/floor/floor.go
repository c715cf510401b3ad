package main

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

var steps = []string{"first", "second", "third"}

// ballast is fields that bring a reply to about 1.5 KB, like a real task or run, so that the client has as much to skip.
var ballast = func() (fields []byte) {
	for i := range 64 {
		fields = fmt.Appendf(fields, `"unusedField%02d":123456,`, i)
	}
	return fields
}()

type run struct {
	id, workflow string
	done         int
	n, slot      int
}

type floor struct {
	lastID       atomic.Int64
	runs, queues sync.Map
}

func newFloor() http.Handler {
	f, routes := new(floor), http.NewServeMux()
	for _, ignored := range []string{"GET /health", "/api/metadata/", "GET /api/workflow/running/{name}"} {
		routes.HandleFunc(ignored, func(http.ResponseWriter, *http.Request) {})
	}
	routes.HandleFunc("POST /api/workflow", f.start)
	routes.HandleFunc("GET /api/tasks/poll/batch/{type}", f.poll)
	routes.HandleFunc("POST /api/tasks", f.update)
	routes.HandleFunc("GET /api/workflow/{id}", f.read)
	return routes
}

// queue takes a workflow's name, which is also the type of its tasks.
func (f *floor) queue(name string) chan run {
	queue, found := f.queues.Load(name)
	if !found {
		queue, _ = f.queues.LoadOrStore(name, make(chan run, bench.MaxAtOnce))
	}
	return queue.(chan run)
}

func (f *floor) advance(r run) {
	if f.runs.Store(r.id, r); r.done < len(steps) {
		f.queue(r.workflow) <- r
	}
}

type payload struct {
	N    int `json:"n"`
	Slot int `json:"slot"`
}

func decode(w http.ResponseWriter, request *http.Request, into any) bool {
	err := json.UnmarshalRead(request.Body, into)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

func (f *floor) find(w http.ResponseWriter, id string) (run, bool) {
	stored, _ := f.runs.Load(id)
	r, found := stored.(run)
	if !found {
		http.Error(w, "no such run", http.StatusNotFound)
	}
	return r, found
}

func (f *floor) start(w http.ResponseWriter, request *http.Request) {
	var body struct {
		Name  string  `json:"name"`
		Input payload `json:"input"`
	}
	if decode(w, request, &body) {
		id := strconv.FormatInt(f.lastID.Add(1), 10)
		f.advance(run{id: id, workflow: body.Name, n: body.Input.N, slot: body.Input.Slot})
		fmt.Fprint(w, id)
	}
}

func (f *floor) poll(w http.ResponseWriter, request *http.Request) {
	query, queue := request.URL.Query(), f.queue(request.PathValue("type"))
	count, _ := strconv.Atoi(query.Get("count"))
	millis, _ := strconv.Atoi(query.Get("timeout"))
	var taken []run
	select {
	case r := <-queue:
		taken = append(taken, r)
	case <-time.After(time.Duration(millis) * time.Millisecond):
	}
	for len(taken) < count && len(queue) > 0 {
		select {
		case r := <-queue:
			taken = append(taken, r)
		default:
		}
	}
	reply := slices.Grow([]byte("["), len(taken)*(len(ballast)+200))
	for i, r := range taken {
		if i > 0 {
			reply = append(reply, ',')
		}
		reply = fmt.Appendf(reply, `{%s"workflowInstanceId":"%s","taskId":"%[2]s-%d","referenceTaskName":"%s","inputData":{"n":%d,"slot":%d}}`,
			ballast, r.id, r.done, steps[r.done], r.n, r.slot)
	}
	_, _ = w.Write(append(reply, ']'))
}

func (f *floor) update(w http.ResponseWriter, request *http.Request) {
	var body struct {
		Run    string  `json:"workflowInstanceId"`
		Output payload `json:"outputData"`
	}
	if !decode(w, request, &body) {
		return
	}
	if r, found := f.find(w, body.Run); found {
		r.done, r.n = r.done+1, body.Output.N
		f.advance(r)
	}
}

// read forgets a run once it has been seen to be complete.
func (f *floor) read(w http.ResponseWriter, request *http.Request) {
	r, found := f.find(w, request.PathValue("id"))
	if !found {
		return
	}
	status := "RUNNING"
	if r.done == len(steps) {
		status = "COMPLETED"
		f.runs.Delete(r.id)
	}
	fmt.Fprintf(w, `{%s"status":"%s","output":{"n":%d}}`, ballast, status, r.n)
}
