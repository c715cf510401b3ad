package notify

import "github.com/attacca-engine/attacca/internal/route"

// Routes implements feature.Feature.
func (n *Notifier) Routes() []route.Route {
	return []route.Route{
		route.Returns("GET /api/workflow/{workflowId}/callbacks", route.Viewer, "List the deliveries of a run's callbacks", route.OfPath(n.Callbacks)),
		route.Does("POST /api/workflow/{workflowId}/callbacks/{callbackId}/resend", route.Operator, "Send a callback again",
			func(r *route.Request) error { return n.Resend(r.Ctx, r.RunID(), r.Text("callbackId")) }),
		route.Returns("GET /api/admin/webhook-secret", route.Admin, "Get the key that signs callbacks", route.OfNothing(n.WebhookSecret)),
	}
}
