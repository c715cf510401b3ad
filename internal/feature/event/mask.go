package event

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// origin is that of a run which the message starts.
func (m *message) origin() state.Origin {
	return state.Origin{Event: m.Name, EventDepth: m.Depth, Masked: m.Masked}
}

// maskStart makes a row hide what the workflow that its action starts would, even if that start is refused.
func (l *eventLog) maskStart(ctx context.Context, row *logRow, action *model.EventAction) error {
	request := action.StartWorkflow
	if request == nil && action.Signal != nil {
		request = action.Signal.Start
	}
	if request == nil {
		return nil
	}
	view, err := l.host.Catalog.Cached(ctx)
	if err != nil {
		return err
	}
	keys, err := view.MaskedFields(ctx, request)
	row.Masked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(row.Masked, keys))))
	return err
}

// maskedIn returns the keys that the log hides in a row: its own, those of the run that it reached, and those of every
// workflow that its event can start, since all rows of a message hold the same payload.
func (l *eventLog) maskedIn(ctx context.Context, row logRow) ([]string, error) {
	if err := l.maskStarts(ctx, &row); err != nil {
		return nil, err
	}
	run, err := l.reached(ctx, row.Outcome)
	if errors.Is(err, fault.ErrNotFound) {
		return row.Masked, nil
	} else if err != nil {
		return nil, err
	}
	return slices.Concat(row.Masked, run.Masked), nil
}

// maskStarts counts inactive handlers too, whose messages are logged as UNMATCHED.
func (l *eventLog) maskStarts(ctx context.Context, row *logRow) error {
	view, err := l.host.Catalog.Cached(ctx)
	if err != nil {
		return err
	}
	handlers, err := view.Handlers(ctx)
	if err != nil {
		return err
	}
	for _, handler := range handlers.All {
		for i := 0; handler.Event == row.Event && i < len(handler.Actions); i++ {
			if err := l.maskStart(ctx, row, &handler.Actions[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// maskPayload also masks within the texts that are JSON, which handlers read as if they were parsed.
func maskPayload(payload []byte, keys []string) []byte {
	payload = jsonv.MaskEncoded(payload, keys)
	if len(keys) == 0 || !bytes.ContainsRune(payload, '\\') { // a key within a text has escaped quotes
		return payload
	}
	return jsonv.Encode(maskTexts(jsonv.OpenAll(jsonv.Raw(payload)), keys))
}

func maskTexts(value any, keys []string) any {
	switch value := value.(type) {
	case string:
		if inlined := inlineJSON(value); len(render.KeysIn(inlined, keys)) > 0 {
			return string(jsonv.Encode(jsonv.Mask(inlined, keys)))
		}
	case *jsonv.Object:
		masked := jsonv.NewObjectSize(value.Len())
		for key, member := range value.All() {
			masked.Set(key, maskTexts(member, keys))
		}
		return masked
	case []any:
		return slice.Map(value, func(item any) any { return maskTexts(item, keys) })
	}
	return value
}

// shownReason is the row's reason without the values of the keys, which a condition's error may quote.
func (row logRow) shownReason(keys []string) string {
	if len(keys) == 0 || row.Outcome.Reason == "" || !state.Readable(row.payload) {
		return row.Outcome.Reason
	}
	return (&render.Revealed{Input: newMessage(row.event()).root(true), Masked: keys}).Redact(row.Outcome.Reason)
}

// reached returns the run that an action took effect in, or the first of several.
func (l *eventLog) reached(ctx context.Context, o outcome) (*state.Run, error) {
	if o.TaskID != "" {
		if address, err := store.AddressOf(ctx, l.host.Store, o.TaskID); err == nil {
			return l.host.Store.Run(ctx, address.Run)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	switch {
	case len(o.Runs) > 0:
		return l.host.Header(ctx, o.Runs[0])
	case o.RunID != "":
		return l.host.Header(ctx, o.RunID)
	}
	return nil, fault.ErrNotFound
}
