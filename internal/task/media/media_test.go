package media

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

const png = "\x89PNG\r\n\x1a\npixels"

func encoded(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

// shelf keeps the content of each file.
type shelf struct {
	task.Files
	contents []string
}

func (s *shelf) Store(_ context.Context, _, _ string, content io.Reader) (*model.File, error) {
	data, err := io.ReadAll(content)
	s.contents = append(s.contents, string(data))
	return &model.File{Handle: fmt.Sprint(model.FileHandlePrefix, len(s.contents))}, err
}

type outcome struct {
	task.Result
	files    []string
	requests []aitest.Request
}

func generate(t *testing.T, taskType, members string, reply aitest.Reply) outcome {
	rules, err := outbound.Parse([]string{"127.0.0.1"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	provider := aitest.New(t, aitest.InOrder(reply))
	providers, err := ai.New(ai.Options{Outbound: rules, LookupEnv: func(name string) (string, bool) {
		if strings.HasSuffix(name, "_API_KEY") {
			return "key", true
		}
		return provider.URL, true
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer providers.Close()
	files := new(shelf)
	result := (&Call{providers}).Run(t.Context(), task.Request{Task: &state.Task{Type: taskType}, Input: jsonv.Raw("{" + members + "}"), Files: files})
	return outcome{result, files.contents, provider.Requests()}
}

func (o outcome) want(t *testing.T, path, body, output string, files ...string) {
	t.Helper()
	if len(o.requests) == 0 || o.requests[0].Path != path || string(o.requests[0].Body) != body {
		t.Fatalf("sent %v %s\nwant %s %s", o.requests, o.Reason, path, body)
	}
	if !strings.Contains(string(o.Output), output) || fmt.Sprintf("%q", o.files) != fmt.Sprintf("%q", files) {
		t.Errorf("got %s %s with the files %q", o.Reason, o.Output, o.files)
	}
}

func TestImagesFromOpenAI(t *testing.T) {
	reply := aitest.Reply{Body: `{"data":[{"b64_json":"` + encoded(png) + `"},{"b64_json":"` + encoded("\xff\xd8\xff") + `"}],"usage":{"input_tokens":3,"output_tokens":40}}`}
	generate(t, model.TypeGenerateImage, `"llmProvider":"openai","model":"gpt-image-2","prompt":"a depot","n":2,"width":"1536","style":"vivid","outputFormat":"jpg"`, reply).want(t,
		"/v1/images/generations", `{"model":"gpt-image-2","prompt":"a depot\n\nStyle: vivid","n":2,"size":"1536x1024","output_format":"jpeg"}`,
		`"media":[{"location":"conductor://file/1","mimeType":"image/png"},{"location":"conductor://file/2","mimeType":"image/jpeg"}],"promptTokens":3,"completionTokens":40,"tokenUsed":43`,
		png, "\xff\xd8\xff")

	host := aitest.New(t, aitest.InOrder(aitest.Reply{Body: png}))
	reply.Body = `{"data":[{"url":"` + host.URL + `/a.png","revised_prompt":"a busy depot"}]}`
	generate(t, model.TypeGenerateImage, `"llmProvider":"openai","model":"dall-e-3","prompt":"a depot","style":"vivid","outputFormat":"png"`, reply).want(t,
		"/v1/images/generations", `{"model":"dall-e-3","prompt":"a depot","n":1,"size":"1024x1024","style":"vivid","response_format":"b64_json"}`, `"result":"a busy depot"`, png)
	if key := host.Requests()[0].Header.Get("Authorization"); key != "" {
		t.Errorf("the image's host was sent %q", key)
	}
}

func TestSpeechFromOpenAI(t *testing.T) {
	reply := aitest.Reply{Body: "ID3", Header: map[string]string{"Content-Type": "application/octet-stream"}}
	generate(t, model.TypeGenerateAudio, `"llmProvider":"openai","model":"tts-1","text":"Hello","speed":1.5`, reply).want(t,
		"/v1/audio/speech", `{"model":"tts-1","input":"Hello","voice":"alloy","response_format":"mp3","speed":1.5}`, `"mimeType":"audio/mpeg"`, "ID3")
}

func geminiSays(parts string) aitest.Reply {
	return aitest.Reply{Body: `{"candidates":[{"content":{"parts":[` + parts + `]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":2,"totalTokenCount":7}}`}
}

func TestGemini(t *testing.T) {
	image := `"inlineData":{"mimeType":"image/png","data":"` + encoded(png) + `"}`
	generate(t, model.TypeGenerateImage, `"llmProvider":"google_gemini","model":"painter","prompt":"a depot","n":2,"width":1792`, geminiSays(`{"thought":true,`+image+`},{`+image+`}`)).want(t,
		"/v1beta/models/painter:generateContent",
		`{"contents":[{"role":"user","parts":[{"text":"a depot"}]}],"generationConfig":{"responseModalities":["TEXT","IMAGE"],"imageConfig":{"aspectRatio":"16:9"}}}`,
		`"tokenUsed":14`, png, png)

	// As Python's module wave writes two samples.
	file, _ := hex.DecodeString("524946462800000057415645666d74201000000001000100803e0000007d000002001000646174610400000061626364")
	generate(t, model.TypeGenerateAudio, `"llmProvider":"google_gemini","model":"reader","text":"Hello","voice":"Puck"`,
		geminiSays(`{"inlineData":{"mimeType":"audio/L16;codec=pcm;rate=16000","data":"`+encoded("abcd")+`"}}`)).want(t,
		"/v1beta/models/reader:generateContent",
		`{"contents":[{"role":"user","parts":[{"text":"Hello"}]}],"generationConfig":{"responseModalities":["AUDIO"],"speechConfig":{"voiceConfig":{"prebuiltVoiceConfig":{"voiceName":"Puck"}}}}}`,
		`"mimeType":"audio/wav"`, string(file))
}

func TestFailuresStoreNothing(t *testing.T) {
	const image, audio, openAI = model.TypeGenerateImage, model.TypeGenerateAudio, `"llmProvider":"openai","model":"m",`
	for _, c := range []struct {
		taskType, members string
		reply             aitest.Reply
		reason            string
		terminal          bool
	}{
		{image, openAI + `"prompt":" "`, aitest.Reply{}, "prompt is blank", true},
		{image, openAI + `"prompt":"p","n":11`, aitest.Reply{}, "n must be", true},
		{audio, openAI + `"text":"t","responseFormat":"mp4"`, aitest.Reply{}, "responseFormat must", true},
		{audio, `"llmProvider":"anthropic","model":"m","text":"t"`, aitest.Reply{}, "makes no images", true},
		{image, `"llmProvider":"google_gemini","model":"imagen-4","prompt":"p"`, aitest.Reply{}, "Imagen", true},
		{image, openAI + `"prompt":"p"`, aitest.Reply{Status: 400, Body: "unsafe"}, "400 Bad Request: unsafe", false},
		{image, openAI + `"prompt":"p"`, aitest.Reply{Body: `{"data":[]}`}, "sent 0 images", false},
		{image, openAI + `"prompt":"p"`, aitest.Reply{Body: `{"data":[{"b64_json":"` + encoded("<html>") + `"}]}`}, "sent no image", false},
		{audio, openAI + `"text":"t"`, aitest.Reply{Body: `{"error":"late"}`}, "sent no audio", false},
		{image, `"llmProvider":"google_gemini","model":"m","prompt":"p"`, geminiSays(`{"text":"I cannot"}`), "(STOP) I cannot", false},
	} {
		got := generate(t, c.taskType, c.members, c.reply)
		if !got.Failed || got.Terminal != c.terminal || !strings.Contains(got.Reason, c.reason) || len(got.files) > 0 || c.terminal && len(got.requests) > 0 {
			t.Errorf("%s: got %+v, want %q", c.members, got, c.reason)
		}
	}
}
