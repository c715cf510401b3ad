package definition

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/model"
)

// Handler is the kind whose values are *model.EventHandler.
var Handler = &Kind{
	Noun:      "event handler",
	folder:    "handlers",
	path:      []string{"event"},
	marks:     []string{"event", "actions"},
	optional:  true,
	matches:   looksLikeHandler,
	empty:     func() any { return new(model.EventHandler) },
	identify:  func(value any) (string, *int) { return value.(*model.EventHandler).Name, nil },
	unstamped: func(value any) any { return value },
	check: func(value any, written []byte, options validate.Options) (fault.Violations, []validate.Warning) {
		handler := value.(*model.EventHandler)
		return validate.Handler(handler, options), append(validate.IgnoredFields[model.EventHandler](written), validate.HandlerWarnings(handler, options)...)
	},
	dryRun: func(value any, _ map[string]*model.TaskDef) connect.Request {
		return connect.Request{Method: http.MethodPost, Path: []string{"event", "test"}, Body: map[string]any{"handler": value}}
	},
	adapt: func(save *connect.Request, change Change) {
		if change.Action == Updated {
			save.Method = http.MethodPut
		}
	},
}

func (c *comparison) handler(handler *model.EventHandler) {
	provider, _ := eventname.Split(handler.Event)
	c.note(handler.Active && slices.Contains(eventname.Brokers, provider), "event",
		"is consumed as soon as the server has the settings for %s, so it shares the messages with Conductor while that runs", provider)
	for i := range handler.Actions {
		action, at := &handler.Actions[i], fmt.Sprintf("actions[%d]", i)
		c.note(action.Action == model.ActionTerminate || action.Action == model.ActionUpdateVariables, at, "takes effect; Conductor fails it as unsupported")
		c.note(model.Value(action.Task()).TaskRefName != "", at, "a result that comes before its task is held for it; Conductor drops it")
	}
}
