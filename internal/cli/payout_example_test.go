package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func TestThePayoutExampleRuns(t *testing.T) {
	t.Parallel()
	shop := pgtest.URL(t)
	pgtest.Exec(t, shop, "CREATE TABLE invoices (id int PRIMARY KEY, amount numeric NOT NULL, paid timestamptz); INSERT INTO invoices VALUES (7, 19.90)")
	var polls atomic.Int32
	bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPut:
			w.WriteHeader(http.StatusConflict)
		case polls.Add(1) == 1:
			w.WriteHeader(http.StatusBadGateway)
		default:
			fmt.Fprint(w, `{"state": "settled"}`)
		}
	}))
	defer bank.Close()
	var run model.Workflow
	launch(t, "run", examples+"/payouts", "--json", "--connection", "shop="+shop, "--input", `{"invoice": 7, "bank": "`+bank.URL+`"}`).exits(0).decode(&run)
	equal(t, "the output", string(run.Output), `{"amount":19.90}`)
	equal(t, "the paid invoices", fmt.Sprint(pgtest.Strings(t, shop, "SELECT id::text FROM invoices WHERE paid IS NOT NULL")), "[7]")
}
