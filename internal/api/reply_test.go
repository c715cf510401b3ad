package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func writing(write func(out view.Reply, id string) error) route.Route {
	return route.Writes("GET /read/{id}", route.Viewer, "", func(r *route.Request, out route.Writer[model.Raw]) error { return write(out, r.Text("id")) })
}

func writeText(out io.Writer, text string) error {
	_, err := io.WriteString(out, text)
	return err
}

func TestALargeReplyArrivesWholeOrIsBrokenOff(t *testing.T) {
	large := `"` + strings.Repeat("x", 2*maxPooledBytes) + `"`
	f := newFixture(t, writing(func(out view.Reply, id string) error {
		if err := writeText(out, large); err != nil || id == "whole" {
			return err
		}
		return fault.Unavailable("away")
	}))
	server := httptest.NewServer(f)
	defer server.Close()
	for id, whole := range map[string]bool{"whole": true, "cut": false} {
		response, err := http.Get(server.URL + "/read/" + id)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if (err == nil) != whole || whole && string(body) != large {
			t.Errorf("%s: read %d bytes, and %v", id, len(body), err)
		}
	}
}

func TestLargeReadsTakeTurnsAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		proceed := make(chan struct{})
		f := newFixture(t, writing(func(out view.Reply, id string) error {
			release, err := out.ReserveRows(map[string]int{"small": smallReadBytes, "large": 1 << 40, "slow": 1 << 40}[id])
			if err != nil {
				return err
			}
			defer release()
			if id == "slow" {
				<-proceed
			}
			return writeText(out, "{}")
		}))
		go f.send(request("GET /read/slow"))
		synctest.Wait()
		wantReply(t, f.send(request("GET /read/small")), "200 json {}")
		wantOverload(t, f, "GET /read/large", "--max-request-memory")
		time.AfterFunc(memoryWait/2, func() { close(proceed) })
		wantReply(t, f.send(request("GET /read/large")), "200 json {}")
	})
}
