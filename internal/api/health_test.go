package api

import (
	"context"
	"errors"
	"testing"
)

func TestANodeWithoutItsStoreIsLiveButNotReady(t *testing.T) {
	f := newFixture(t)
	f.Healthy = func(context.Context) error { return errors.New("no store") }
	for _, path := range []string{"/health/live", "/actuator/health/liveness"} {
		wantReply(t, f.send(request("GET "+path)), `200 json {"status":"UP"}`)
	}
	for _, path := range []string{"/health/ready", "/actuator/health/readiness", "/health", "/api/health", "/actuator/health"} {
		reply := f.send(request("GET " + path))
		if wantReply(t, reply, "503 json …"); reply.Header().Get("Retry-After") != "1" {
			t.Errorf("%s has no Retry-After", path)
		}
	}
}

func TestAnUnhealthyServerAnswers503(t *testing.T) {
	f := newFixture(t)
	f.Healthy = func(context.Context) error { return errors.New("no database") }
	wantReply(t, f.send(request("GET /health")), `503 json {"healthResults":[{"healthy":false,"errorMessage":"no database"}],…"healthy":false}`)
	wantReply(t, f.send(request("GET /actuator/health")), `503 json {"status":"DOWN"}`)
}
