package kind

import (
	"slices"

	"github.com/attacca-engine/attacca/model"
)

var (
	dimensionsInput = Input{Key: "dimensions", Label: "Dimensions", Control: "amount"}
	embedderInputs  = []Input{
		{Key: "embeddingModelProvider", Label: "Provider", Control: "suggest", Required: true, Options: []string{"openai", "google_gemini", "mistral", "ollama"}},
		{Key: "embeddingModel", Label: "Model", Required: true},
		dimensionsInput,
	}
	placeInputs = []Input{
		{Key: "vectorDB", Label: "Vector store", Example: "builtin"},
		{Key: "index", Label: "Index", Required: true},
		{Key: "namespace", Label: "Part of the index"},
	}
	textInput       = Input{Key: "text", Label: "Text", Required: true}
	embeddingsInput = Input{Key: "embeddings", Label: "Embedding", Required: true}
	metadataInput   = Input{Key: "metadata", Label: "Metadata", Control: "members"}
	maxResultsInput = Input{Key: "maxResults", Label: "Most results", Control: "amount", Example: "1"}
	searchOutputs   = []string{"result", "result[0].text", "result[0].docId", "result[0].score"}
)

var vectorKinds = []*Kind{
	{Type: model.TypeIndexText, Class: Outgoing, Since: 1, Traits: AI | Retried | Metered, Form: &Form{
		Title: "Index a text", Summary: "Embeds a text, and stores it for search", Ref: "index",
		Inputs: slices.Concat([]Input{textInput, {Key: "docId", Label: "Document id", Required: true}}, embedderInputs, placeInputs, []Input{metadataInput}),
	}},
	{Type: model.TypeSearchIndex, Class: Outgoing, Since: 1, Traits: AI | Retried | Metered, Form: &Form{
		Title: "Search an index", Summary: "Finds the texts that are nearest in meaning", Ref: "search",
		Inputs:  slices.Concat([]Input{{Key: "query", Label: "Query", Required: true}, maxResultsInput}, embedderInputs, placeInputs),
		Outputs: searchOutputs,
	}},
	{Type: model.TypeGenerateEmbeddings, Class: Outgoing, Since: 1, Traits: AI | Retried | Metered, Form: &Form{
		Title: "Embed a text", Summary: "Has a model turn a text into a vector", Ref: "embed", Advanced: true,
		Inputs: []Input{providerInput, modelInput, textInput, dimensionsInput}, Outputs: []string{"result"},
	}},
	{Type: model.TypeStoreEmbeddings, Class: Outgoing, Since: 1, Traits: AI | Retried, Form: &Form{
		Title: "Store an embedding", Summary: "Stores a vector for search", Ref: "store", Advanced: true,
		Inputs: slices.Concat([]Input{embeddingsInput, {Key: "id", Label: "Document id"}}, placeInputs, []Input{metadataInput}),
	}},
	{Type: model.TypeSearchEmbeddings, Class: Outgoing, Since: 1, Traits: AI, Form: &Form{
		Title: "Search by embedding", Summary: "Finds the documents that are nearest to a vector", Ref: "nearest", Advanced: true,
		Inputs: slices.Concat([]Input{embeddingsInput, maxResultsInput}, placeInputs), Outputs: searchOutputs,
	}},
	{Type: model.TypeGetEmbeddings, Class: Outgoing, Since: 1, Traits: AI | Retried, Form: &Form{
		Title: "Get embeddings", Summary: "The old name of the search by embedding", Ref: "nearest", Advanced: true,
		Inputs: slices.Concat([]Input{embeddingsInput, maxResultsInput}, placeInputs), Outputs: searchOutputs,
	}},
}
