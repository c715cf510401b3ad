package kind

import "github.com/attacca-engine/attacca/model"

var (
	mediaProviderInput = Input{Key: "llmProvider", Label: "Provider", Control: "suggest", Required: true, Options: []string{"openai", "google_gemini"}}
	mediaOutputs       = []string{"media[0].location", "media"}
)

var mediaKinds = []*Kind{
	{Type: model.TypeGenerateImage, Class: Outgoing, Since: 1, Traits: AI | Retried | Metered, Form: &Form{
		Title: "Generate an image", Summary: "Has a model draw a picture, and stores it as a file", Ref: "image", Advanced: true,
		Inputs: []Input{
			mediaProviderInput, modelInput,
			{Key: "prompt", Label: "Prompt", Required: true},
			{Key: "n", Label: "Number of images", Control: "amount", Example: "1"},
			{Key: "width", Label: "Width", Control: "amount", Example: "1024"},
			{Key: "height", Label: "Height", Control: "amount", Example: "1024"},
			{Key: "outputFormat", Label: "Format", Control: "suggest", Options: []string{"png", "jpeg", "webp"}},
		},
		Outputs: mediaOutputs,
	}},
	{Type: model.TypeGenerateAudio, Class: Outgoing, Since: 1, Traits: AI | Retried | Metered, Form: &Form{
		Title: "Generate speech", Summary: "Has a model read a text aloud, and stores that as a file", Ref: "speech", Advanced: true,
		Inputs: []Input{
			mediaProviderInput, modelInput, textInput,
			{Key: "voice", Label: "Voice", Example: "alloy"},
			{Key: "responseFormat", Label: "Format", Control: "suggest", Options: []string{"mp3", "opus", "aac", "flac", "wav", "pcm"}},
		},
		Outputs: mediaOutputs,
	}},
}
