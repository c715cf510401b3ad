package ai

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

const probeTimeout = 2 * time.Second

// Statuses says which providers a task could use. It probes only an Ollama whose address is configured.
func (ps *Providers) Statuses(ctx context.Context) (model.ProviderStatuses, error) {
	var all model.ProviderStatuses
	for _, p := range ps.table {
		status := model.ProviderStatus{Name: p.name, Protocol: string(p.protocol)}
		endpoint, err := ps.Endpoint(ctx, p.name, "")
		if err != nil && !errors.Is(err, fault.ErrInvalid) {
			return all, err
		}
		if status.Configured = err == nil && (endpoint.chosen || endpoint.key != ""); status.Configured {
			// The rest of an address may be a credential.
			status.BaseURL = (&url.URL{Scheme: endpoint.root.Scheme, Host: endpoint.root.Host}).String()
			if p.preset == ollama && endpoint.chosen {
				status.Reachable = new(endpoint.answers(ctx))
			}
		}
		all.Providers = append(all.Providers, status)
	}
	return all, nil
}

func (e *Endpoint) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := e.client.send(ctx, request{method: http.MethodGet, url: e.root.JoinPath("models"), header: e.header(), key: e.key, share: e.share})
	e.Release()
	return err == nil
}
