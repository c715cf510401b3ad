package wire

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/model"
)

var encodeOptions = json.JoinOptions(
	json.Deterministic(true),
	// Payloads go out as they came in.
	jsontext.AllowDuplicateNames(true),
	jsontext.PreserveRawStrings(true),
	allowLoneSurrogates,
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(writeCases),
		json.MarshalToFunc(writeInlineDefinition),
	)),
)

// Encode writes v as compact JSON. Nil lists and maps are written as [] and {}, and Go maps in key order.
func Encode(v any) ([]byte, error) {
	data, err := json.Marshal(v, encodeOptions)
	if err != nil {
		return nil, fmt.Errorf("encode %T: %w", v, err)
	}
	return data, nil
}

func writeCases(enc *jsontext.Encoder, cases *model.DecisionCases) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, branch := range *cases {
		if err := enc.WriteToken(jsontext.String(branch.Value)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, &branch.Tasks); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

func writeInlineDefinition(enc *jsontext.Encoder, inline *model.InlineDefinition) error {
	if inline.Definition != nil {
		return json.MarshalEncode(enc, inline.Definition)
	}
	return enc.WriteToken(jsontext.String(inline.Expression))
}
