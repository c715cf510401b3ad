package ai

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// Exchange is Post for a reply in JSON, which it decodes.
func (e *Endpoint) Exchange(ctx context.Context, path string, body, into any) error {
	reply, err := e.Post(ctx, path, body)
	if err != nil {
		return err
	}
	if err := wire.Decode(reply.Body, into); err != nil {
		return fmt.Errorf("read the reply of the provider %s: %w", e.Name, err)
	}
	return nil
}
