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
	"github.com/attacca-engine/attacca/internal/view"
)

func TestALargeReplyArrivesWholeOrIsBrokenOff(t *testing.T) {
	f := newFixture()
	large := `"` + strings.Repeat("x", 2*maxPooledBytes) + `"`
	f.engine.writeRun = func(out view.Reply, id string) error {
		if err := writeText(out, large); err != nil || id == "whole" {
			return err
		}
		return fault.Unavailable("away")
	}
	server := httptest.NewServer(f)
	defer server.Close()
	for id, whole := range map[string]bool{"whole": true, "cut": false} {
		response, err := http.Get(server.URL + "/api/workflow/" + id)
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
		f := newFixture()
		gate := make(chan struct{})
		f.engine.writeRun = func(out view.Reply, id string) error {
			release, err := out.HoldRecords(map[string]int{"small": smallReadBytes, "large": 1 << 40, "slow": 1 << 40}[id])
			if err != nil {
				return err
			}
			defer release()
			if id == "slow" {
				<-gate
			}
			return writeText(out, "{}")
		}
		go f.send(request("GET /api/workflow/slow"))
		synctest.Wait()
		wantReply(t, f.send(request("GET /api/workflow/small")), "200 json {}")
		wantOverload(t, f, "GET /api/workflow/large", "--max-request-memory")
		time.AfterFunc(memoryWait/2, func() { close(gate) })
		wantReply(t, f.send(request("GET /api/workflow/large")), "200 json {}")
	})
}
