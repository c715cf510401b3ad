package api

import (
	"fmt"
	"maps"
	"net/http"
	"runtime/debug"

	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// ownRoutes are about the server itself.
func (a *api) ownRoutes() []route.Route {
	const checkHealth = "Check health; an unhealthy server answers 503"
	return []route.Route{
		route.Returns("GET /api/health", route.Anyone, checkHealth, a.health),
		route.Returns("GET /health", route.Anyone, checkHealth, a.health),
		route.Returns("GET /actuator/health", route.Anyone, checkHealth, a.readiness),
		route.Returns("GET /health/live", route.Anyone, "Check that the process answers, whatever the store does", liveness),
		route.Returns("GET /health/ready", route.Anyone, "Check that the node can take requests; otherwise it answers 503", a.readiness),
		route.Returns("GET /actuator/health/liveness", route.Anyone, "The same as /health/live", liveness),
		route.Returns("GET /actuator/health/readiness", route.Anyone, "The same as /health/ready", a.readiness),
		route.Returns("GET /api/admin/config", route.Viewer, "Get the server's settings", a.config, route.SpansServer),
		route.Returns("GET /api/version", route.Viewer, "Get the server's version", func(*route.Request) (string, error) { return a.Version, nil }),
		route.Writes("GET /api-docs", route.Viewer, "Get this document",
			func(_ *route.Request, out route.Writer[model.Object]) error { return out.SetRaw(a.openAPI()) }),
	}
}

type health struct {
	HealthResults           []healthResult `json:"healthResults"`
	SuppressedHealthResults []healthResult `json:"suppressedHealthResults"`
	Healthy                 bool           `json:"healthy"`
}

type healthResult struct {
	Healthy      bool   `json:"healthy"`
	ErrorMessage string `json:"errorMessage"`
}

type actuatorHealth struct {
	Status string `json:"status"`
}

func (a *api) health(r *route.Request) (reply health, _ error) {
	healthy := r.Input.(*call).healthy
	if healthy == nil {
		healthy = a.Healthy
		reply.SuppressedHealthResults = a.suppressed()
	}
	if healthy != nil {
		if err := healthy(r.Ctx); err != nil {
			reply.HealthResults = []healthResult{{ErrorMessage: err.Error()}}
			r.Status = http.StatusServiceUnavailable
			r.Out.Header().Set("Retry-After", "1")
		}
	}
	reply.Healthy = reply.HealthResults == nil
	return reply, nil
}

// suppressed tells of the other namespaces. They leave the node healthy, or one team's trouble would take it from all.
func (a *api) suppressed() []healthResult {
	if a.Ailing == nil {
		return nil
	}
	if count := a.Ailing(); count > 0 {
		return []healthResult{{ErrorMessage: fmt.Sprintf("namespaces whose store cannot be reached: %d", count)}}
	}
	return nil
}

func (a *api) readiness(r *route.Request) (actuatorHealth, error) {
	if reply, err := a.health(r); !reply.Healthy {
		return actuatorHealth{Status: "DOWN"}, err
	}
	return liveness(r)
}

// liveness ignores the store: restarting a node does not bring a database back.
func liveness(*route.Request) (actuatorHealth, error) { return actuatorHealth{Status: "UP"}, nil }

func (a *api) config(*route.Request) (map[string]string, error) {
	config := map[string]string{"version": a.Version, "buildDate": buildDate()}
	maps.Copy(config, a.Settings)
	return config, nil
}

// buildDate is the time of the commit that was built, if the binary records it.
func buildDate() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.time" {
				return setting.Value
			}
		}
	}
	return ""
}
