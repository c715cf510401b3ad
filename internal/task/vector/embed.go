package vector

import (
	"context"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/model"
)

// embed returns the embedding of one of the input's texts, as the provider wrote it.
func (a *attempt) embed(ctx context.Context, provider, name, textKey string) (numbers any, err error) {
	text := textOf(a.Input, textKey)
	switch {
	case isBlank(text):
		return nil, refuse("the input's %s is blank, so there is nothing to embed", textKey)
	case isBlank(name):
		return nil, refuse("the input names no embedding model")
	}
	endpoint, err := a.Providers.Endpoint(ctx, provider, a.in.BaseURL)
	if err != nil {
		return nil, err
	}
	defer endpoint.Release() // a vector is small, and a search may take long
	if endpoint.Protocol == ai.Messages {
		return nil, refuse("the provider %s makes no embeddings", endpoint.Name)
	}
	ask := askOpenAI
	if endpoint.Protocol == ai.Gemini {
		ask = askGemini
	}
	numbers, tokens, err := ask(ctx, endpoint, name, text, a.in.Dimensions)
	if err != nil {
		return nil, err
	}
	a.tokens = model.TokenUsage{PromptTokens: tokens, TotalTokens: tokens}
	if _, err := parseVector(numbers); err != nil {
		return nil, fmt.Errorf("the embedding in the reply of the provider %s %w", endpoint.Name, err)
	}
	return numbers, nil
}

func askOpenAI(ctx context.Context, endpoint *ai.Endpoint, name, text string, dimensions int) (numbers any, tokens int64, err error) {
	request := jsonv.NewObject("model", name, "input", text)
	if key := "dimensions"; dimensions > 0 {
		if endpoint.Preset == "mistral" {
			key = "output_dimension"
		}
		request.Set(key, dimensions)
	}
	var reply struct {
		Data []struct {
			Embedding model.Raw `json:"embedding"`
		} `json:"data"`
		Usage struct {
			PromptTokens int64 `json:"prompt_tokens"`
		} `json:"usage"`
	}
	if err = endpoint.Exchange(ctx, "/embeddings", request, &reply); err == nil && len(reply.Data) > 0 {
		numbers = jsonv.Raw(reply.Data[0].Embedding)
	}
	return numbers, reply.Usage.PromptTokens, err
}

func askGemini(ctx context.Context, endpoint *ai.Endpoint, name, text string, dimensions int) (numbers any, tokens int64, err error) {
	request := jsonv.NewObject("model", "models/"+strings.TrimPrefix(name, "models/"), "content", jsonv.NewObject("parts", []any{jsonv.NewObject("text", text)}))
	if dimensions > 0 {
		request.Set("outputDimensionality", dimensions)
	}
	var reply struct {
		Embedding struct {
			Values model.Raw `json:"values"`
		} `json:"embedding"`
		Usage struct {
			PromptTokens int64 `json:"promptTokenCount"`
		} `json:"usageMetadata"`
	}
	err = endpoint.Exchange(ctx, ai.ModelPath(name, "embedContent"), request, &reply)
	return jsonv.Raw(reply.Embedding.Values), reply.Usage.PromptTokens, err
}
