package conductor

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// editing is how every edit of the catalog is made.
const editing = route.EditsCatalog | route.Conditional

func (m *metadata) definitionRoutes() []route.Route {
	version := route.Int("version", 0)
	return []route.Route{
		route.Takes("POST /api/metadata/workflow", route.Admin, "Register a workflow definition", route.Keeping(m.createWorkflow), route.Flag("overwrite", false), route.Whole, editing),
		route.TakesAndReturns("PUT /api/metadata/workflow", route.Admin, "Register or replace workflow definitions, all or none", m.saveWorkflows, route.Whole, editing),
		route.Takes("POST /api/metadata/workflow/validate", route.Viewer, "Check a workflow definition without storing it", route.OnBody(m.ValidateWorkflow)),
		route.Reviews[model.WorkflowDef]("POST /api/metadata/workflow/review", "a workflow definition", m.ReviewWorkflow),
		route.Writes("GET /api/metadata/workflow", route.Viewer, "List every version of every workflow",
			func(r *route.Request, out route.Writer[[]model.WorkflowDef]) error {
				return out.SetList(m.Workflows(r.Ctx, r.Text("classifier")))
			}, route.Text("classifier")),
		route.Writes("GET /api/metadata/workflow/latest-versions", route.Viewer, "List each workflow's highest version",
			func(r *route.Request, out route.Writer[[]model.WorkflowDef]) error {
				return out.SetList(m.LatestWorkflows(r.Ctx))
			}),
		route.Returns("GET /api/metadata/workflow/names", route.Viewer, "List the workflows' names", route.OfNothing(m.WorkflowNames)),
		route.Returns("GET /api/metadata/workflow/names-and-versions", route.Viewer, "List the versions of every workflow", route.OfNothing(m.AllVersions)),
		route.Returns("GET /api/metadata/workflow/{name}", route.Viewer, "Get a workflow definition, by default its highest version",
			func(r *route.Request) (*model.WorkflowDef, error) {
				return m.workflow(r.Ctx, r.Text("name"), route.IfGiven(r, "version", r.Int))
			}, version, m.tagOf(store.WorkflowDefs, model.RoleAdmin)),
		route.Returns("GET /api/metadata/workflow/{name}/versions", route.Viewer, "List a workflow's versions", m.listVersions),
		route.Does("DELETE /api/metadata/workflow/{name}/{version}", route.Admin, "Delete one version of a workflow",
			func(r *route.Request) error { return m.DeleteWorkflow(r.Ctx, r.Text("name"), r.Int("version")) }, version, editing),

		route.Takes("POST /api/metadata/taskdefs", route.Admin, "Register or replace task definitions, all or none",
			route.Keeping(func(r *route.Request, defs *[]*model.TaskDef) error { return m.SaveTaskDefs(r.Ctx, *defs) }), route.Whole, editing),
		route.Takes("PUT /api/metadata/taskdefs", route.Admin, "Replace a task definition that exists", route.Keeping(route.OnBody(m.ReplaceTaskDef)), route.Whole, editing),
		route.Reviews[model.TaskDef]("POST /api/metadata/taskdefs/review", "a task definition", m.ReviewTaskDef),
		route.Writes("GET /api/metadata/taskdefs", route.Viewer, "List the task definitions",
			func(r *route.Request, out route.Writer[[]model.TaskDef]) error { return out.SetList(m.TaskDefs(r.Ctx)) }),
		route.Returns("GET /api/metadata/taskdefs/{name}", route.Viewer, "Get a task definition", route.OfPath(m.taskDef), m.tagOf(store.TaskDefs, model.RoleViewer)),
		route.Does("DELETE /api/metadata/taskdefs/{name}", route.Admin, "Delete a task definition", route.OnPath(m.DeleteTaskDef), editing),

		route.Returns("GET /api/metadata/tasktypes", route.Viewer, "List the task types that the server knows",
			func(*route.Request) ([]*kind.Kind, error) { return kind.Table, nil }),
	}
}

func (m *metadata) tagOf(of store.Kind, role model.Role) route.ETag {
	return route.ETag{Role: role, Of: func(ctx context.Context, name string) (string, error) { return m.ETag(ctx, of, name) }}
}

func (m *metadata) createWorkflow(r *route.Request, def *model.WorkflowDef) error {
	if err := m.unmask(r, def); err != nil {
		return err
	}
	return m.SaveWorkflow(r.Ctx, def, r.Flag("overwrite"))
}

func (m *metadata) saveWorkflows(r *route.Request, defs *[]*model.WorkflowDef) (reply model.BulkResponse, err error) {
	if err := r.KeepExtensions(); err != nil {
		return reply, err
	}
	masked := r.HasMask() // once, since it searches the whole list
	for _, def := range *defs {
		if masked {
			if err := m.unmask(r, def); err != nil {
				return reply, err
			}
		}
		reply.BulkSuccessfulResults = append(reply.BulkSuccessfulResults, def.Name)
	}
	return reply, m.SaveWorkflows(r.Ctx, *defs)
}

// unmask takes credentials from the version that a definition replaces, or else from the highest, which a new one is made from.
func (m *metadata) unmask(r *route.Request, def *model.WorkflowDef) error {
	return route.Unmask(r, def, def.Name, func(ctx context.Context, name string) (*model.WorkflowDef, error) {
		stored, err := m.workflow(ctx, name, &def.Version)
		if errors.Is(err, fault.ErrNotFound) {
			return m.workflow(ctx, name, nil)
		}
		return stored, err
	})
}

func (m *metadata) workflow(ctx context.Context, name string, version *int) (*model.WorkflowDef, error) {
	current, err := m.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return current.Workflow(ctx, name, version)
}

func (m *metadata) listVersions(r *route.Request) ([]model.DefSummary, error) {
	versions, err := m.Versions(r.Ctx, r.Text("name"))
	if err == nil && len(versions) == 0 && r.RereadPlusAsSpace() {
		return m.listVersions(r)
	}
	return versions, err
}

func (m *metadata) taskDef(ctx context.Context, name string) (*model.TaskDef, error) {
	current, err := m.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	def, err := current.TaskDef(ctx, name)
	if err == nil && def == nil {
		return nil, fault.NotFound("No such task definition found by name: %.200s", name)
	}
	return def, err
}
