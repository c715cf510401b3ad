package kind_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/internal/core/kind"
)

func TestANewRowShowsInValidationAndTheAPI(t *testing.T) {
	addFax(t)
	server := attaccatest.New(t)
	const row = `{"type":"FAX","class":"OUTGOING","since":%d,"form":{"title":"Fax","summary":"Sends a fax","ref":"fax",` +
		`"inputs":[{"key":"number","label":"Number","required":true}]}}`
	const def = `{"name": "w", "tasks": [{"name": "f", "taskReferenceName": "f", "type": "FAX", "inputParameters": %s}]}`
	for _, c := range []struct{ method, path, body, want string }{
		{"GET", "/api/metadata/tasktypes", "", fmt.Sprintf(row, kind.Latest())},
		{"GET", "/api-docs", "", fmt.Sprintf(row, kind.Latest())},
		{"GET", "/api-docs", "", `"FAX"]`},
		{"POST", "/api/metadata/workflow/review", fmt.Sprintf(def, `{}`), `FAX task \"f\" needs number in inputParameters`},
		{"POST", "/api/metadata/workflow/review", fmt.Sprintf(def, `{"number": "1"}`), `"errors":[],"warnings":[]`},
	} {
		request := must(http.NewRequestWithContext(t.Context(), c.method, server.URL+c.path, strings.NewReader(c.body)))
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		got := string(must(io.ReadAll(response.Body)))
		must(0, response.Body.Close())
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %s lacks %s: %.400s", c.path, c.body, c.want, got)
		}
	}
}
