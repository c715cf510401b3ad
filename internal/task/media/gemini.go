package media

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/model"
)

// aspectRatios are the shapes that all of Gemini's image models draw.
var aspectRatios = [][2]int{{1, 1}, {2, 3}, {3, 2}, {3, 4}, {4, 3}, {4, 5}, {5, 4}, {9, 16}, {16, 9}, {21, 9}}

type geminiReply struct {
	Candidates []struct {
		Content struct {
			Parts []struct {
				Text       string `json:"text"`
				Thought    bool   `json:"thought"`
				InlineData *struct {
					MimeType string `json:"mimeType"`
					Data     string `json:"data"`
				} `json:"inlineData"`
			} `json:"parts"`
		} `json:"content"`
		FinishReason string `json:"finishReason"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt int64 `json:"promptTokenCount"`
		Total  int64 `json:"totalTokenCount"`
	} `json:"usageMetadata"`
}

// drawWithGemini asks for one image at a time, since these models give no more than one candidate.
func (j *job) drawWithGemini(ctx context.Context) error {
	config := jsonv.NewObject("responseModalities", []string{"TEXT", "IMAGE"}, "imageConfig", jsonv.NewObject("aspectRatio", nearestRatio(j.Width, j.Height)))
	add := func(ctx context.Context, _ string, data []byte) error { return j.addImage(ctx, data) }
	for len(j.media) < j.N {
		if err := j.generate(ctx, j.styledPrompt(), config, add); err != nil {
			return err
		}
	}
	return nil
}

func nearestRatio(width, height int) string {
	off := func(ratio [2]int) float64 {
		return math.Abs(math.Log(float64(ratio[0]) / float64(ratio[1]) * float64(height) / float64(width)))
	}
	nearest := slices.MinFunc(aspectRatios, func(a, b [2]int) int { return cmp.Compare(off(a), off(b)) })
	return fmt.Sprintf("%d:%d", nearest[0], nearest[1])
}

func (j *job) speakWithGemini(ctx context.Context) error {
	voice := jsonv.NewObject("prebuiltVoiceConfig", jsonv.NewObject("voiceName", cmp.Or(j.Voice, "Kore")))
	config := jsonv.NewObject("responseModalities", []string{"AUDIO"}, "speechConfig", jsonv.NewObject("voiceConfig", voice))
	return j.generate(ctx, strings.TrimSpace(j.Instructions+"\n"+j.Text), config, j.addSpeech)
}

// generate fails unless the reply adds a file.
func (j *job) generate(ctx context.Context, text string, config *jsonv.Object, add func(ctx context.Context, mimeType string, data []byte) error) error {
	request := jsonv.NewObject("contents", []any{jsonv.NewObject("role", "user", "parts", []any{jsonv.NewObject("text", text)})}, "generationConfig", config)
	var reply geminiReply
	if err := j.endpoint.Exchange(ctx, ai.ModelPath(j.Model, "generateContent"), request, &reply); err != nil {
		return err
	}
	used := reply.Usage
	j.tokens = j.tokens.Plus(model.TokenUsage{PromptTokens: used.Prompt, CompletionTokens: max(used.Total-used.Prompt, 0), TotalTokens: used.Total})
	before, why := len(j.media), reply.PromptFeedback.BlockReason
	for _, candidate := range reply.Candidates {
		why = candidate.FinishReason
		for _, part := range candidate.Content.Parts {
			if part.Thought { // a draft
				continue
			}
			j.hear(part.Text)
			if part.InlineData == nil {
				continue
			}
			data, err := j.decode(part.InlineData.Data)
			if err == nil {
				err = add(ctx, part.InlineData.MimeType, data)
			}
			if err != nil {
				return err
			}
		}
	}
	if len(j.media) == before {
		return fmt.Errorf("the provider %s made no file (%.100s) %s", j.endpoint.Name, cmp.Or(why, "it gave no reason"), ai.Clip(strings.Join(j.said, " ")))
	}
	return nil
}
