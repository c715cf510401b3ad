package vectors

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature. Only an admin reads documents, since they are shown with nothing masked.
func (s *Service) Routes() []route.Route {
	namespace, id := route.Text("vectorNamespace"), route.Text("docId")
	return []route.Route{
		route.Returns("GET /api/vectors", route.Viewer, "List the indexes of the built-in vector store", route.OfNothing(s.Indexes)),
		route.Does("DELETE /api/vectors/{index}", route.Admin, "Delete a vector index with its documents", route.OnPath(s.DeleteIndex)),
		route.Returns("GET /api/vectors/{index}/documents", route.Auditor, "Page through a vector index's documents", s.listDocuments, namespace, id, route.Start, route.Size),
		route.Returns("DELETE /api/vectors/{index}/documents", route.Admin, "Delete the documents of a vector index that have a namespace or an id", s.deleteDocuments, namespace, id),
	}
}

func (s *Service) listDocuments(r *route.Request) (model.SearchResult[model.VectorDocument], error) {
	return s.Documents(r.Ctx, r.Text("index"), r.Text("vectorNamespace"), r.Text("docId"), r.Int("start"), r.Int("size"))
}

func (s *Service) deleteDocuments(r *route.Request) (model.DeletedDocuments, error) {
	deleted, err := s.DeleteDocuments(r.Ctx, r.Text("index"), r.Text("vectorNamespace"), r.Text("docId"))
	return model.DeletedDocuments{Deleted: deleted}, err
}
