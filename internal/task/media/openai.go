package media

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

type imageRequest struct {
	Model          string `json:"model"`
	Prompt         string `json:"prompt"`
	N              int    `json:"n"`
	Size           string `json:"size"`
	Quality        string `json:"quality,omitzero"`
	Style          string `json:"style,omitzero"`
	OutputFormat   string `json:"output_format,omitzero"`
	ResponseFormat string `json:"response_format,omitzero"`
}

type imageReply struct {
	Data []struct {
		Base64        string `json:"b64_json"`
		URL           string `json:"url"`
		RevisedPrompt string `json:"revised_prompt"`
	} `json:"data"`
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

func (j *job) drawWithOpenAI(ctx context.Context) error {
	request := imageRequest{
		Model: j.Model, Prompt: j.Prompt, N: j.N, Size: cmp.Or(j.Size, fmt.Sprintf("%dx%d", j.Width, j.Height)),
		Quality: j.Quality, Style: j.Style, OutputFormat: strings.Replace(strings.ToLower(j.OutputFormat), "jpg", "jpeg", 1),
	}
	// Each family of models refuses the other's parameters.
	switch {
	case strings.HasPrefix(j.Model, "dall-e"):
		request.OutputFormat, request.ResponseFormat = "", "b64_json"
	case strings.Contains(j.Model, "gpt-image"):
		request.Prompt, request.Style = j.styledPrompt(), ""
	}
	var reply imageReply
	if err := j.endpoint.Exchange(ctx, "/images/generations", request, &reply); err != nil {
		return err
	}
	j.tokens = model.TokenUsage{PromptTokens: reply.Usage.Input, CompletionTokens: reply.Usage.Output, TotalTokens: reply.Usage.Input + reply.Usage.Output}
	if len(reply.Data) == 0 || len(reply.Data) > maxImages {
		return fmt.Errorf("the provider %s sent %d images", j.endpoint.Name, len(reply.Data))
	}
	for _, image := range reply.Data {
		data, err := j.content(ctx, image.Base64, image.URL)
		if err == nil {
			err = j.addImage(ctx, data)
		}
		if err != nil {
			return err
		}
		j.hear(image.RevisedPrompt)
	}
	return nil
}

// styledPrompt is for a model that has no parameter for the style.
func (j *job) styledPrompt() string {
	if j.Style == "" {
		return j.Prompt
	}
	return j.Prompt + "\n\nStyle: " + j.Style
}

// content fetches an image that comes as a link, since that expires.
func (j *job) content(ctx context.Context, base64, url string) ([]byte, error) {
	if base64 != "" || url == "" {
		return j.decode(base64)
	}
	reply, err := j.endpoint.Fetch(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("fetch the image that the provider %s links to: %w", j.endpoint.Name, err)
	}
	return reply.Body, nil
}

type speechRequest struct {
	Model          string  `json:"model"`
	Input          string  `json:"input"`
	Voice          string  `json:"voice"`
	ResponseFormat string  `json:"response_format"`
	Speed          float64 `json:"speed"`
	Instructions   string  `json:"instructions,omitzero"`
}

func (j *job) speakWithOpenAI(ctx context.Context) error {
	reply, err := j.endpoint.Post(ctx, "/audio/speech", speechRequest{
		Model: j.Model, Input: j.Text, Voice: cmp.Or(j.Voice, "alloy"), ResponseFormat: j.ResponseFormat, Speed: cmp.Or(j.Speed, 1), Instructions: j.Instructions,
	})
	if err != nil {
		return err
	}
	if reply.ContentType == "" || reply.ContentType == "application/octet-stream" {
		reply.ContentType = audioTypes[j.ResponseFormat]
	}
	return j.addSpeech(ctx, reply.ContentType, reply.Body)
}
