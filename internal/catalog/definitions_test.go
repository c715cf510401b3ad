package catalog

import (
	"errors"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func TestVersions(t *testing.T) {
	ctx, c := t.Context(), open(newStore(t), Options{})
	wantError(t, c.SaveWorkflow(ctx, workflow("order", 10), false), nil)
	wantError(t, c.SaveWorkflows(ctx, []*model.WorkflowDef{workflow("order", 2), workflow("audit", 1)}), nil)
	wantError(t, c.SaveWorkflow(ctx, workflow("order", 2), false), fault.ErrConflict)

	wantEqual(t, must(c.AllVersions(ctx)), "map[audit:[{audit 1 2 0}] order:[{order 2 2 0} {order 10 1 0}]]")
	wantEqual(t, must(c.WorkflowNames(ctx)), "[audit order]")
	wantEqual(t, len(must(c.Workflows(ctx, ""))), "3")
	latest := must(c.LatestWorkflows(ctx))
	wantEqual(t, must(decode[model.WorkflowDef](store.Document{Body: latest[len(latest)-1]})).Version, "10")
	_, err := must(c.Cached(ctx)).Workflow(ctx, "order", new(0))
	wantError(t, err, fault.ErrNotFound)

	wantError(t, c.DeleteWorkflow(ctx, "order", 10), nil)
	wantError(t, c.DeleteWorkflow(ctx, "order", 10), fault.ErrNotFound)
	wantEqual(t, must(must(c.Cached(ctx)).Workflow(ctx, "order", nil)).Version, "2")
}

func TestTheServerSetsTheTimesAndKeepsTheNames(t *testing.T) {
	for _, size := range []int{1, manyDrafts} {
		ctx, c := t.Context(), open(newStore(t), Options{})
		var defs []*model.TaskDef
		for i := range size {
			def := taskDef(fmt.Sprint("task", i))
			def.Audit = model.Audit{CreatedBy: new("ada"), CreateTime: 77, UpdateTime: 88}
			defs = append(defs, def)
		}
		audit := func() string {
			def := must(must(c.Cached(ctx)).TaskDef(ctx, "task0"))
			return fmt.Sprintln(*def.CreatedBy, def.CreateTime, def.UpdateTime)
		}
		wantError(t, c.SaveTaskDefs(ctx, defs), nil)
		wantEqual(t, audit(), "ada 1 0\n")
		wantError(t, c.SaveTaskDefs(ctx, defs), nil)
		wantEqual(t, audit(), "ada 1 2\n")
		wantError(t, c.ReplaceTaskDef(ctx, defs[0]), nil)
		wantEqual(t, audit(), "ada 1 3\n")
		wantEqual(t, defs[0].CreateTime, "77") // the caller's value is untouched
	}
}

func TestAMissingTaskDefCannotBeReplacedOrDeleted(t *testing.T) {
	ctx, c := t.Context(), open(newStore(t), Options{})
	wantError(t, c.ReplaceTaskDef(ctx, taskDef("pack")), fault.ErrNotFound)
	wantError(t, c.DeleteTaskDef(ctx, "pack"), fault.ErrNotFound)
	wantEqual(t, must(c.TaskDefs(ctx)), "[]")
}

func TestOneBrokenEntryRefusesTheList(t *testing.T) {
	ctx, c := t.Context(), open(newStore(t), Options{})
	violations, _ := errors.AsType[fault.Violations](c.SaveWorkflows(ctx, []*model.WorkflowDef{workflow("order", 1), workflow("", 1)}))
	if len(violations) != 1 || violations[0].Path != "[1].name" {
		t.Errorf("got %v, want one violation at [1].name", violations)
	}
	wantError(t, c.SaveWorkflows(ctx, nil), fault.ErrInvalid)
	wantError(t, c.SaveTaskDefs(ctx, []*model.TaskDef{taskDef("pack"), taskDef("")}), fault.ErrInvalid)
	wantError(t, c.SaveTaskDefs(ctx, nil), fault.ErrInvalid)
	wantEqual(t, must(c.Fresh(ctx)).Revision, "1")
}

func TestValidationReadsTaskDefs(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	c := open(db, Options{})
	request := &model.StartWorkflowRequest{Name: "order"}
	wantError(t, c.ValidateStart(ctx, request), nil)
	wantEqual(t, db.reads.Load(), "0")

	request.WorkflowDef = workflow("order", 1)
	request.WorkflowDef.Tasks[0].Type = model.TypeJQ
	wantError(t, c.ValidateStart(ctx, request), fault.ErrInvalid)

	template := taskDef("pack")
	template.InputTemplate = model.Object(`{"queryExpression":"."}`)
	wantError(t, c.SaveTaskDefs(ctx, []*model.TaskDef{template}), nil)
	db.readError = fault.Unavailable("connection lost")
	wantError(t, c.ValidateStart(ctx, request), fault.ErrUnavailable)
	db.readError = nil
	wantError(t, c.ValidateStart(ctx, request), nil)
}

func TestClassifier(t *testing.T) {
	for metadata, want := range map[string]string{
		``:                                      "workflow",
		`{"classifier":" ","agentDef":null}`:    "workflow",
		`{"agent_sdk":"python"}`:                "agent",
		`{"classifier":"Batch","agent_sdk":""}`: "Batch",
	} {
		ctx, c, def := t.Context(), open(newStore(t), Options{}), workflow("order", 1)
		def.Metadata = model.Object(metadata)
		wantEqual(t, Classifier(def), want)
		wantError(t, c.SaveWorkflow(ctx, def, false), nil)
		wantEqual(t, len(must(c.Workflows(ctx, want))), "1")
		wantEqual(t, len(must(c.Workflows(ctx, "other"))), "0")
	}
}

func TestADamagedDocumentIsNotTheCallersFault(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	wantError(t, db.WriteDocuments(ctx, 1, []store.Document{{Kind: store.TaskDefs, Name: "pack", Body: []byte("{")}}, nil), nil)
	if _, err := must(open(db, Options{}).Fresh(ctx)).TaskDef(ctx, "pack"); err == nil || fault.IsRefusal(err) {
		t.Errorf("got %v", err)
	}
}
