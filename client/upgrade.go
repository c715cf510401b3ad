package client

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Upgrade moves an open, FAILED or TIMED_OUT run to another version of its workflow, in place.
// It fails with ErrConflict, having changed nothing, if what the run has done does not fit that version.
func (c *Client) Upgrade(ctx context.Context, id string, version int) (*model.Upgrade, error) {
	// A repeat would find the run at that version, and could not say which tasks were passed.
	body := model.UpgradeRequest{Version: &version}
	return fetch[*model.Upgrade](ctx, c, call{method: http.MethodPost, path: path("workflow", id, "upgrade"), body: body, repeat: ifUnsent})
}

// PreviewUpgrade answers as Upgrade would, and changes nothing.
func (c *Client) PreviewUpgrade(ctx context.Context, id string, version int) (*model.Upgrade, error) {
	body := model.UpgradeRequest{Version: &version, DryRun: true}
	return fetch[*model.Upgrade](ctx, c, call{method: http.MethodPost, path: path("workflow", id, "upgrade"), body: body})
}
