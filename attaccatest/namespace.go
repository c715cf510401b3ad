package attaccatest

import (
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

// Namespace makes a namespace, and returns a client that calls in it. A worker with that client works there.
func (s *Server) Namespace(t testing.TB, settings model.Namespace) *client.Client {
	t.Helper()
	if err := s.Client.CreateNamespace(t.Context(), &settings); err != nil {
		t.Fatal(err)
	}
	c, _ := client.New(s.URL, client.WithNamespace(settings.Name)) // the address of a listener is well formed
	t.Cleanup(c.Close)
	return c
}
