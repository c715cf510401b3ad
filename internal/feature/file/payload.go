package file

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

const (
	// payloadAge is how long an external payload is kept after it was last named.
	payloadAge = time.Hour
	// payloadOwner stands in a payload's URL where a file's has its run.
	payloadOwner  = "payloads"
	payloadSuffix = ".json"
)

// The two choices are lists, since those are read in any case.
var locationParams = route.Options{
	route.Text("path"),
	route.Required(route.ListOf("operation", []string{"READ", "WRITE"})),
	route.Required(route.ListOf("payloadType", []string{"TASK_INPUT", "TASK_OUTPUT", "WORKFLOW_INPUT", "WORKFLOW_OUTPUT"})),
}

func (s *Service) locate(r *route.Request) (*model.ExternalStorageLocation, error) {
	operations, types := r.List("operation"), r.List("payloadType")
	if len(operations) != 1 || len(types) != 1 {
		return nil, fault.Invalid("give one operation and one payloadType")
	}
	if operations[0] == "READ" {
		return nil, fault.NotFound("there is no external payload to read: runs and tasks have their payloads in them")
	}
	payload := s.newRow()
	payload.WorkflowID, payload.Payload, payload.Expires = payloadOwner, types[0], s.after(payloadAge)
	uri, _ := s.sign(r, payload, writing)
	return &model.ExternalStorageLocation{URI: uri, Path: payload.Entry.ID + payloadSuffix}, s.host.CommitEntries(payload.write())
}

// UsePayload has use act on an uploaded payload, once there is memory for it. Use returns the id of the run that got it.
// It fails with fault.ErrInvalid, naming the field, if there is no such payload.
func (s *Service) UsePayload(r *route.Request, field, path string, use func(payload model.Raw) (runID string, err error)) error {
	id := strings.TrimSuffix(path, payloadSuffix)
	payload, err := s.load(r.Ctx, id)
	if errors.Is(err, fault.ErrNotFound) || err == nil && (payload.Payload == "" || !payload.Confirmed) {
		return fault.Violations{{Path: field, InvalidValue: path, Message: "no payload has been uploaded to this path within the last hour"}}
	} else if err != nil {
		return err
	}
	release, err := r.Out.ReservePayload(int(payload.Content.Size))
	if err != nil {
		return err
	}
	defer release()
	content, err := s.open(r.Ctx, payload.Content)
	if err != nil {
		return err
	}
	data := make([]byte, content.Size)
	_, err = io.ReadFull(content, data)
	if err := errors.Join(err, content.Close()); err != nil {
		return err
	}
	runID, err := use(data)
	if err == nil {
		_ = s.adopt(r.Ctx, id, runID) // without it the payload still goes within the hour
	}
	return err
}

// adopt keeps a payload for a repeat of its request, but no longer than the run whose data it is.
func (s *Service) adopt(ctx context.Context, id, runID string) error {
	run, err := s.host.Header(ctx, runID)
	if err != nil {
		return err
	}
	return s.edit(ctx, id, func(payload *row) error {
		content, err := s.contents.Load(ctx, payload.Content.ref())
		if err != nil || !content.Kept {
			return err
		}
		payload.Run, payload.Expires = run.Key, s.after(payloadAge)
		return s.host.CommitEntries(payload.write(), content.keep(run.Key))
	})
}
