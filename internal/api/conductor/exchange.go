package conductor

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

const maxTaskTypes = 10_000

// exchangeParts is a model.Exchange whose reports are still to be decoded.
type exchangeParts struct {
	WorkerID   string      `json:"workerId"`
	Results    []model.Raw `json:"results"`
	Heartbeats []model.Raw `json:"heartbeats"`
	Slots      int         `json:"slots"`
	TaskTypes  []string    `json:"taskTypes"`
	Domain     string      `json:"domain"`
	WaitMillis int         `json:"waitMillis"`
}

func (s *tasks) exchange(r *route.Request, body *route.Split[model.Exchange, exchangeParts], out route.Writer[model.ExchangeReply]) error {
	x := &body.Parts
	if err := x.check(r); err != nil {
		return err
	}
	receipts := model.Receipts{Results: make([]model.ResultReceipt, len(x.Results)), Heartbeats: make([]model.HeartbeatReceipt, len(x.Heartbeats))}
	poll := queue.Poll{Domain: x.Domain, WorkerID: x.WorkerID, Count: x.Slots, Timeout: time.Duration(x.WaitMillis) * time.Millisecond}
	poll.TaskTypes, receipts.RefusedTypes = allowedTypes(r, x.TaskTypes)

	errs := make([]error, len(x.Results)+len(x.Heartbeats))
	reports := make([]func(), 0, len(errs))
	add := func(report func() error) {
		at := len(reports)
		reports = append(reports, func() { errs[at] = route.Contain(report) })
	}
	for _, part := range x.Results {
		add(s.resultIn(r, part, x.WorkerID))
	}
	for i, part := range x.Heartbeats {
		add(s.heartbeatIn(r, part, x.WorkerID, &receipts.Heartbeats[i]))
	}
	claimed, err := s.Engine.Tasks.Exchange(r.Ctx, poll, reports)
	if err != nil && len(reports) == 0 {
		return err
	} else if err != nil { // the reports stand, so a failure to find more work must not read as theirs
		r.LogUnexpected(err)
	}
	for i := range receipts.Results {
		receipts.Results[i].Error = r.Describe(errs[i])
	}
	for i := range receipts.Heartbeats {
		receipts.Heartbeats[i].Error = r.Describe(errs[len(x.Results)+i])
	}
	head, err := wire.Encode(receipts)
	if err != nil {
		return err
	}
	delivery, _ := deliverable(r, claimed, nil)
	return writeTasks(out, string(head[:len(head)-1])+`,"tasks":[`, delivery, "]}")
}

// check refuses a whole exchange, before any of it has had an effect.
func (x *exchangeParts) check(r *route.Request) error {
	body, _ := r.Body() // it has been read, since the handler has it
	if err := wire.CheckFields[model.Exchange](body); err != nil {
		return fault.Invalid("%w", err)
	}
	broken := append(validate.Name("workerId", x.WorkerID), validate.Name("domain", x.Domain)...)
	broken.Need(x.WorkerID != "", "workerId", "the worker's id must not be empty")
	broken.Need(x.Slots >= 0, "slots", "must not be negative")
	broken.Need(x.Slots <= 0 || len(x.TaskTypes) > 0, "taskTypes", "a worker with slots must name the types that it takes")
	broken.Need(x.WaitMillis >= 0 && x.WaitMillis <= maxPollMillis, "waitMillis", waitRange(maxPollMillis))
	broken.Need(len(x.Results) <= maxParts, "results", tooMany(maxParts))
	broken.Need(len(x.Heartbeats) <= maxParts, "heartbeats", tooMany(maxParts))
	broken.Need(len(x.TaskTypes) <= maxTaskTypes, "taskTypes", tooMany(maxTaskTypes))
	for i, taskType := range x.TaskTypes[:min(len(x.TaskTypes), maxTaskTypes)] {
		if taskType == "" || validate.Name("", taskType) != nil {
			path := fmt.Sprintf("taskTypes[%d]", i)
			broken.Need(taskType != "", path, "a task type must not be empty")
			broken = append(broken, validate.Name(path, taskType)...)
		}
	}
	if err := broken.Err(); err != nil {
		return err
	}
	if len(x.Results)+len(x.Heartbeats) == 0 {
		return r.CheckLoad() // it is only a poll
	}
	return wire.CheckParts[model.TaskResult](x.Results)
}

// allowedTypes holds a key to its task types. As with polls, one that it may not take does not keep it from the others.
func allowedTypes(r *route.Request, taskTypes []string) (allowed []string, refused map[string]model.Error) {
	for _, taskType := range route.Distinct(taskTypes) {
		err := r.Guard.CheckTaskType(taskType)
		if err == nil {
			allowed = append(allowed, taskType)
			continue
		}
		if refused == nil {
			refused = map[string]model.Error{}
		}
		refused[taskType] = model.Error{Status: http.StatusForbidden, Message: err.Error()} // not by Describe: a refused poll is not audited
	}
	return allowed, refused
}

// resultIn checks a result, and returns what applies it or says why not.
func (s *tasks) resultIn(r *route.Request, part model.Raw, workerID string) func() error {
	result := new(model.TaskResult)
	refusal := decodePart(r, part, result)
	if errors.Is(refusal, route.ErrTooDeep) {
		if err := s.failOversizedOf(r, workerID, bytes.NewReader(part), refusal); errors.Is(err, fault.ErrUnavailable) {
			refusal = err
		}
	}
	if refusal != nil {
		return func() error { return refusal }
	}
	result.WorkerID = cmp.Or(result.WorkerID, workerID)
	return func() error { return s.update(r, result) }
}

// heartbeatIn is resultIn for a heartbeat.
func (s *tasks) heartbeatIn(r *route.Request, part model.Raw, workerID string, receipt *model.HeartbeatReceipt) func() error {
	var beat model.TaskHeartbeat
	if refusal := decodePart(r, part, &beat); refusal != nil {
		return func() error { return refusal }
	}
	return func() error {
		reply, err := s.Engine.Tasks.Heartbeat(r.Ctx, beat.TaskID, &model.Heartbeat{WorkerID: workerID, Checkpoint: beat.Checkpoint})
		if err == nil {
			receipt.Continue, receipt.Status = reply.Continue, reply.Status
		}
		return err
	}
}
