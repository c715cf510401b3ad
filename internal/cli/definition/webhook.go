package definition

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/signature"
	"github.com/attacca-engine/attacca/model"
)

// Webhook is the kind whose values are *model.Webhook.
var Webhook = &Kind{
	Noun:     "webhook",
	folder:   "webhooks",
	path:     []string{"metadata", "webhook"},
	marks:    []string{"verifier"},
	optional: true,
	matches: func(object *jsonv.Object) bool {
		return hasAny(object, "verifier", "workflowsToStart", "receiverWorkflowNamesToVersions")
	},
	empty:    func() any { return new(model.Webhook) },
	identify: func(value any) (string, *int) { return value.(*model.Webhook).Name, nil },
	id:       func(value any) string { return value.(*model.Webhook).ID },
	unstamped: func(value any) any {
		webhook := *value.(*model.Webhook)
		if webhook.URL = ""; len(webhook.Headers) == 0 {
			webhook.Headers = nil
		}
		return &webhook
	},
	inherit: keepAddressAndKeys,
	mask: func(value any) any {
		webhook := *value.(*model.Webhook)
		mapKeys(&webhook, func(_, key string) string {
			if signature.IsLiteral(key) {
				return conceal.Stars
			}
			return key
		})
		return &webhook
	},
	check: func(value any, written []byte, options validate.Options) (fault.Violations, []validate.Warning) {
		webhook := value.(*model.Webhook)
		return validate.Webhook(webhook), append(validate.IgnoredFields[model.Webhook](written), validate.WebhookWarnings(webhook, options)...)
	},
	adapt: func(save *connect.Request, change Change) {
		if change.Action == Updated {
			save.Method, save.Path = http.MethodPut, append(slices.Clone(save.Path), change.Old.Value.(*model.Webhook).ID)
		}
	},
}

// mapKeys replaces a webhook's credentials, each of which it names by its path.
func mapKeys(webhook *model.Webhook, change func(path, key string) string) {
	if webhook.Verifier != model.VerifierHeaders {
		webhook.SecretValue = change("secretValue", webhook.SecretValue)
	}
	webhook.Headers = maps.Clone(webhook.Headers)
	for _, name := range slices.Sorted(maps.Keys(webhook.Headers)) {
		webhook.Headers[name] = change("headers."+http.CanonicalHeaderKey(name), webhook.Headers[name])
	}
}

// keepAddressAndKeys does as the server will, so that a file which leaves them out is no change.
func keepAddressAndKeys(d, stored *Definition) (err error) {
	webhook, old, keys := d.Value.(*model.Webhook), new(model.Webhook), map[string]string{}
	if stored != nil {
		*old = *stored.Value.(*model.Webhook)
	}
	if webhook.ID = cmp.Or(webhook.ID, old.ID); old.ID != "" && webhook.ID != old.ID {
		return fmt.Errorf("its id is %s on this server, and cannot change: leave the id out", old.ID)
	}
	if webhook.Headers == nil && webhook.Verifier == old.Verifier {
		webhook.Headers = old.Headers
	}
	mapKeys(old, func(path, key string) string {
		keys[path] = key
		return key
	})
	mapKeys(webhook, func(path, key string) string {
		if !signature.IsKept(key) {
			return key
		}
		if keys[path] == "" {
			err = fmt.Errorf("%s needs a value, and none is stored: give it as ${workflow.secrets.NAME}", path)
		}
		return keys[path]
	})
	return err
}
