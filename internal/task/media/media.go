// Package media is the call of GENERATE_IMAGE and GENERATE_AUDIO. What a model makes becomes a file of the task's run.
package media

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxImages   = 10
	defaultEdge = 1024
)

// Call implements task.Call, for one namespace.
type Call struct{ Providers *ai.Providers }

// input has the inputs of both types.
type input struct {
	Provider string `json:"llmProvider"`
	Model    string `json:"model"`
	BaseURL  string `json:"baseUrl"`

	Prompt       string `json:"prompt"`
	N            int    `json:"n"`
	Width        int    `json:"width"`
	Height       int    `json:"height"`
	Size         string `json:"size"`
	Style        string `json:"style"`
	Quality      string `json:"quality"`
	OutputFormat string `json:"outputFormat"`

	Text           string  `json:"text"`
	Voice          string  `json:"voice"`
	Speed          float64 `json:"speed"`
	Instructions   string  `json:"instructions"`
	ResponseFormat string  `json:"responseFormat"`
}

func parseInput(value any, speaks bool) (in input, err error) {
	err = wire.Decode(jsonv.Encode(value), &in)
	in.N, in.Width, in.Height = cmp.Or(in.N, 1), cmp.Or(in.Width, defaultEdge), cmp.Or(in.Height, defaultEdge)
	in.ResponseFormat = strings.ToLower(cmp.Or(in.ResponseFormat, "mp3"))
	switch {
	case err != nil:
	case strings.TrimSpace(in.Model) == "":
		err = errors.New("model is missing")
	case speaks && strings.TrimSpace(in.Text) == "":
		err = errors.New("text is blank")
	case speaks && audioTypes[in.ResponseFormat] == "":
		err = errors.New("responseFormat must be mp3, opus, aac, flac, wav or pcm")
	case !speaks && strings.TrimSpace(in.Prompt) == "":
		err = errors.New("prompt is blank")
	case in.N < 1 || in.N > maxImages:
		err = fmt.Errorf("n must be from 1 to %d", maxImages)
	case in.Width < 1 || in.Height < 1:
		err = errors.New("width and height must be above 0")
	}
	return in, err
}

// job is one task's work with its provider.
type job struct {
	input
	endpoint *ai.Endpoint
	files    task.Files
	// name starts those of the files, and media lists the files so far.
	name  string
	media []any
	// said is any text that came with them.
	said   []string
	tokens model.TokenUsage
}

var errStore = errors.New("store the file")

// Run has a model make the media, and stores them.
func (c *Call) Run(ctx context.Context, request task.Request) task.Result {
	speaks := request.Task.Type == model.TypeGenerateAudio
	in, err := parseInput(request.Input, speaks)
	if err != nil {
		return task.Refuse("invalid input: " + err.Error())
	}
	j := &job{input: in, files: request.Files, name: request.Task.PlanRef()}
	if j.endpoint, err = c.Providers.Endpoint(ctx, in.Provider, in.BaseURL); err != nil {
		return task.Result{Failed: true, Reason: err.Error()}
	}
	switch gemini := j.endpoint.Protocol == ai.Gemini; {
	case j.endpoint.Protocol == ai.Messages:
		return task.Refuse(fmt.Sprintf("the provider %s makes no images and no speech", j.endpoint.Name))
	case gemini && strings.HasPrefix(in.Model, "imagen"):
		return task.Refuse("Imagen models are not supported: name one of Gemini's own image models")
	case gemini && speaks:
		err = j.speakWithGemini(ctx)
	case gemini:
		err = j.drawWithGemini(ctx)
	case speaks:
		err = j.speakWithOpenAI(ctx)
	default:
		err = j.drawWithOpenAI(ctx)
	}
	if err != nil { // the store's refusal would come again, and each retry is paid for
		return task.Result{Failed: true, Terminal: errors.Is(err, errStore) && fault.IsRefusal(err), Reason: err.Error(), Tokens: j.tokens}
	}
	return task.Result{Output: j.output(), Tokens: j.tokens}
}

// store takes each file as it arrives, so that the task holds no more than one reply.
func (j *job) store(ctx context.Context, mimeType, extension string, data []byte) error {
	stored, err := j.files.Store(ctx, fmt.Sprintf("%.50s-%d.%s", j.name, len(j.media)+1, extension), mimeType, bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%w: %w", errStore, err)
	}
	j.media = append(j.media, jsonv.NewObject("location", stored.Handle, "mimeType", mimeType))
	return nil
}

// output has a chat's shape.
func (j *job) output() []byte {
	return jsonv.Encode(jsonv.NewObject(
		"result", strings.Join(j.said, "\n"), "finishReason", "STOP", "media", j.media,
		"promptTokens", j.tokens.PromptTokens, "completionTokens", j.tokens.CompletionTokens, "tokenUsed", j.tokens.TotalTokens,
	))
}

func (j *job) hear(text string) {
	if text = strings.TrimSpace(text); text != "" {
		j.said = append(j.said, text)
	}
}
