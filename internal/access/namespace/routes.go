package namespace

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes returns the routes of namespaces.
func (d *Directory) Routes() []route.Route {
	return []route.Route{
		route.Takes("POST /api/namespaces", route.Admin, "Make a namespace", d.create, route.SpansServer),
		route.Returns("GET /api/namespaces", route.Viewer, "List the namespaces that the caller reaches", d.list),
		route.Returns("GET /api/namespaces/{name}", route.Viewer, "Get a namespace's settings", d.get),
		route.Takes("PUT /api/namespaces/{name}", route.Admin, "Replace a namespace's settings", d.update, route.SpansServer),
		route.Does("DELETE /api/namespaces/{name}", route.Admin, "Remove a namespace and all its data; confirm repeats its name", d.delete,
			route.Text("confirm"), route.SpansServer),
	}
}

func (d *Directory) create(r *route.Request, settings *model.Namespace) error {
	settings.CreatedBy = r.KeyName()
	return d.Create(context.WithoutCancel(r.Ctx), *settings) // a client that leaves must not leave it half made
}

func (d *Directory) list(r *route.Request) (reached []model.Namespace, err error) {
	if err := d.Refresh(r.Ctx); err != nil {
		return nil, err
	}
	for _, record := range d.All() {
		if r.Caller.Reaches(record.Name) {
			reached = append(reached, record.Namespace)
		}
	}
	return reached, nil
}

func (d *Directory) get(r *route.Request) (*model.Namespace, error) {
	if err := r.Guard.CheckNamespace(r.Text("name")); err != nil {
		return nil, err
	}
	record, err := d.Find(r.Ctx, r.Text("name"))
	if err != nil {
		return nil, err
	}
	return &record.Namespace, nil
}

func (d *Directory) update(r *route.Request, settings *model.Namespace) error {
	name := r.Text("name")
	if settings.Name != "" && settings.Name != name {
		return fault.Invalid("the path names %.100q and the body %.100q: a namespace cannot be renamed", name, settings.Name)
	}
	settings.Name = name
	return d.Update(r.Ctx, *settings)
}

func (d *Directory) delete(r *route.Request) error {
	name := r.Text("name")
	if r.Text("confirm") != name {
		return fault.Invalid("this removes all the data of the namespace: to go ahead, add confirm=%.100s", name)
	}
	return d.Delete(context.WithoutCancel(r.Ctx), name)
}
