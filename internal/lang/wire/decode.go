// Package wire reads and writes the API's JSON.
//
// Reading is as lenient as existing clients need: unknown fields are dropped from
// Conductor's formats, absent ones take their defaults, and scalars are converted.
// Writing omits nulls and gives equal bytes for equal values.
package wire

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

var decodeOptions = json.JoinOptions(
	jsontext.AllowDuplicateNames(true), // document has removed them, so there is no need to look again
	allowLoneSurrogates,
	json.WithUnmarshalers(readers),
)

// requestOptions are for what comes from outside.
var requestOptions = json.JoinOptions(decodeOptions, json.WithUnmarshalers(json.JoinUnmarshalers(strictReaders, readers)))

var readers = json.JoinUnmarshalers(
	json.UnmarshalFromFunc(readString),
	json.UnmarshalFromFunc(readBool),
	json.UnmarshalFromFunc(readInteger[int]),
	json.UnmarshalFromFunc(readInteger[int64]),
	json.UnmarshalFromFunc(readOptionalInteger[int]),
	json.UnmarshalFromFunc(readOptionalInteger[int64]),
	json.UnmarshalFromFunc(readObject),
	json.UnmarshalFromFunc(readRaw),
	json.UnmarshalFromFunc(readCases),
	json.UnmarshalFromFunc(readInlineDefinition),
	json.UnmarshalFromFunc(readEnum[model.WorkflowStatus]),
	json.UnmarshalFromFunc(readEnum[model.TaskStatus]),
	json.UnmarshalFromFunc(readEnum[model.TimeoutPolicy]),
	json.UnmarshalFromFunc(readEnum[model.RetryLogic]),
	json.UnmarshalFromFunc(readEnum[model.IdempotencyStrategy]),
	json.UnmarshalFromFunc(readEnum[model.RateLimitPolicy]),
	json.UnmarshalFromFunc(readEnum[model.ReturnStrategy]),
	json.UnmarshalFromFunc(readEnum[model.JoinMode]),
	json.UnmarshalFromFunc(readEnum[model.ActionType]),
	json.UnmarshalFromFunc(readEnum[model.SchemaType]),
	json.UnmarshalFromFunc(readEnum[model.OverlapPolicy]),
	withDefaults(model.NewWorkflowDef),
	withDefaults(model.NewWorkflowTask),
	withDefaults(model.NewTaskDef),
	withDefaults(model.NewSchema),
	withDefaults(model.NewRateLimitConfig),
	withDefaults(model.NewTaskMock),
	withDefaults(model.NewSchedule),
	withDefaults(model.NewCronSchedule),
	withDefaults(func() *model.Task { return &model.Task{CallbackFromWorker: true} }),
)

// Decode reads the first JSON value of data into the value that into points at.
// Nothing decoded refers to data. Errors are of kind fault.ErrInvalid, and name the place.
func Decode(data []byte, into any) error {
	value, err := document(data)
	if err != nil {
		return err
	}
	if surelyWithinLimits(value) {
		return unmarshal(value, into, requestOptions)
	}
	return unmarshal(value, into, new(tally).options())
}

// DecodeStored is Decode for what Encode wrote. It sets no limit of its own on
// nesting or size, since defaults and embedded definitions make a stored document
// deeper than the one that was accepted.
func DecodeStored(data []byte, into any) error { return unmarshal(data, into, decodeOptions) }

func unmarshal(data []byte, into any, options json.Options) error {
	if err := json.Unmarshal(data, into, options); err != nil {
		return shapeError(err)
	}
	return nil
}

// withDefaults makes each T start from fresh(), and refuses null as an entry of a list of them.
// Returning errors.ErrUnsupported hands the value on to the library's own reading.
func withDefaults[T any](fresh func() *T) *json.Unmarshalers {
	return json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *T) error {
			if dec.PeekKind() == 'n' {
				return mismatch("an object", "null")
			}
			*into = *fresh()
			return errors.ErrUnsupported
		}),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, _ **T) error {
			if parent, _ := dec.StackIndex(dec.StackDepth()); parent != '{' && dec.PeekKind() == 'n' {
				return mismatch("an object", "null")
			}
			return errors.ErrUnsupported
		}),
	)
}

// readCases and readInlineDefinition stand in for the model's own methods, which
// would scan nested tasks once for each level and lose the defaults.
func readCases(dec *jsontext.Decoder, into *model.DecisionCases) error {
	*into = nil
	switch kind := dec.PeekKind(); kind {
	case 'n':
		return dec.SkipValue()
	case '{':
	default:
		return mismatch("an object", kindName(kind))
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != '}' {
		key, err := dec.ReadToken()
		if err != nil {
			return err
		}
		branch := model.DecisionCase{Value: key.String()}
		if err := json.UnmarshalDecode(dec, &branch.Tasks); err != nil {
			return err
		}
		*into = append(*into, branch)
	}
	_, err := dec.ReadToken()
	return err
}

func readInlineDefinition(dec *jsontext.Decoder, into *model.InlineDefinition) error {
	switch kind := dec.PeekKind(); kind {
	case '{':
		return json.UnmarshalDecode(dec, &into.Definition)
	case '"':
		return readString(dec, &into.Expression)
	default:
		return mismatch(`a definition or a "${...}" expression`, kindName(kind))
	}
}

func readObject(dec *jsontext.Decoder, into *model.Object) error {
	if kind := dec.PeekKind(); kind != '{' && kind != 'n' {
		return mismatch("an object", kindName(kind))
	}
	return readRaw(dec, (*model.Raw)(into))
}

func readRaw(dec *jsontext.Decoder, into *model.Raw) error {
	value, err := dec.ReadValue()
	if err != nil || value.Kind() == 'n' {
		*into = nil
		return err
	}
	value = value.Clone()
	if !jsonv.IsCompact(value) {
		err = value.Compact()
	}
	*into = model.Raw(value)
	return err
}
