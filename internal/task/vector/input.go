package vector

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// input has the inputs of all the types, but for their texts and embeddings.
type input struct {
	LLMProvider            string `json:"llmProvider"`
	Model                  string `json:"model"`
	EmbeddingModelProvider string `json:"embeddingModelProvider"`
	EmbeddingModel         string `json:"embeddingModel"`
	BaseURL                string `json:"baseUrl"`
	Dimensions             int    `json:"dimensions"`

	VectorDB       string `json:"vectorDB"`
	Index          string `json:"index"`
	Namespace      string `json:"namespace"`
	DistanceMetric Metric `json:"distanceMetric"`

	DocID      string       `json:"docId"`
	ID         string       `json:"id"`
	Metadata   model.Object `json:"metadata"`
	MaxResults int          `json:"maxResults"`
}

func parseInput(value any) (in input, err error) {
	switch err := wire.Decode(jsonv.Encode(value), &in); {
	case err != nil:
		return in, refuse("invalid input: %w", err)
	case in.Dimensions < 0 || in.Dimensions > maxDimensions:
		return in, refuse("dimensions must be from 1 to %d", maxDimensions)
	case in.MaxResults < 0 || in.MaxResults > maxResults:
		return in, refuse("maxResults must be from 1 to %d", maxResults)
	case !slices.Contains([]Metric{"", L2, Cosine, InnerProduct}, in.DistanceMetric):
		return in, refuse("distanceMetric must be %s, %s or %s", L2, Cosine, InnerProduct)
	}
	return in, nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// textOf gives a member that is no string as JSON, since a model's reply becomes an object if it looks like one.
func textOf(input any, key string) string {
	value, _ := jsonv.Member(input, key)
	if text, ok := jsonv.AsString(value); ok || jsonv.IsNull(value) {
		return text
	}
	return string(jsonv.Encode(value))
}

// parseVector's error continues a sentence about the value.
func parseVector(value any) ([]float32, error) {
	list, _ := jsonv.AsList(jsonv.OpenAll(value))
	if len(list) == 0 || len(list) > maxDimensions {
		return nil, fmt.Errorf("must be a list of 1 to %d numbers", maxDimensions)
	}
	vector := make([]float32, len(list))
	for i, item := range list {
		number, ok := jsonv.Open(item).(jsonv.Number)
		if !ok {
			return nil, fmt.Errorf("must be a list of numbers, but item %d is none", i)
		}
		if math.Abs(number.Float64()) > math.MaxFloat32 {
			return nil, errors.New("has a number that does not fit in 32 bits")
		}
		vector[i] = float32(number.Float64())
	}
	return vector, nil
}

// generatedID is a UUID for one step of one run.
func generatedID(t *state.Task) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(t.RunID+"/"+t.Name())).String()
}

// maskedIn returns the masked keys that a document has, under the names that a search gives them.
func maskedIn(input any, masked []string) []string {
	text, _ := jsonv.Member(input, "text")
	metadata, _ := jsonv.Member(input, "metadata")
	keys := render.KeysIn(jsonv.NewObject("docId", nil, "text", nil, "metadata", metadata), masked)
	if slices.Contains(keys, "docId") {
		keys = append(keys, "parentDocId")
	}
	if len(render.KeysIn(text, masked)) > 0 { // it is stored as a string, in which no key can be found
		keys = append(keys, "text")
	}
	return keys
}
