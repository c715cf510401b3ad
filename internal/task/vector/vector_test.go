package vector

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/internal/task/database"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

const embedded = `{"data":[{"embedding":[3,4.0]}],"usage":{"prompt_tokens":6},"embedding":{"values":[0.5,1e-7]}}`

// recorder is a Store that finds nothing.
type recorder struct{ written []string }

func (r *recorder) Put(_ context.Context, place Place, d Document) error {
	r.written = append(r.written, fmt.Sprintf("%s/%s/%s %s %v", place.Index, place.Namespace, d.ID, d.Text, d.Vector))
	return nil
}

func (*recorder) Search(context.Context, Place, []float32, int, func(Hit) error) error { return nil }

type fixture struct {
	*testing.T
	call     Call
	provider *aitest.Provider
	builtIn  recorder
	grants   grant.Set
}

func newFixture(t *testing.T, reply string, connections map[string]string) *fixture {
	f := &fixture{T: t, provider: aitest.New(t, aitest.InOrder(aitest.Reply{Body: reply}))}
	rules, err := outbound.Parse([]string{"127.0.0.1"}, nil)
	if err == nil {
		f.call.Providers, err = ai.New(ai.Options{Outbound: rules})
	}
	if err == nil {
		f.call.Connections, err = database.New(connections, limit.Defaults)
	}
	if err != nil {
		t.Fatal(err)
	}
	f.call.BuiltIn = func() Store { return &f.builtIn }
	t.Cleanup(f.call.Providers.Close)
	t.Cleanup(f.call.Connections.Close)
	return f
}

func (f *fixture) run(taskType, members string) task.Result {
	input := jsonv.Raw(fmt.Sprintf(`{"baseUrl":%q,"embeddingModelProvider":"openai","embeddingModel":"m",%s}`, f.provider.URL, members))
	return f.call.Run(f.Context(), task.Request{Task: &state.Task{Type: taskType}, Input: input, Grants: f.grants})
}

func (f *fixture) wantOutput(taskType, members, want string) {
	f.Helper()
	if got := f.run(taskType, members); got.Failed || string(got.Output) != want {
		f.Errorf("%s: got %s %s\nwant %s", members, got.Reason, got.Output, want)
	}
}

func (f *fixture) wantFailure(taskType, members, reason string, terminal bool) {
	f.Helper()
	if got := f.run(taskType, members); !got.Failed || got.Terminal != terminal || !strings.Contains(got.Reason, reason) {
		f.Errorf("%.200s: got %+v, want %q", members, got, reason)
	}
}

func TestEachProviderIsAskedInItsOwnWords(t *testing.T) {
	for provider, want := range map[string][2]string{
		"openai":  {`/v1/embeddings {"model":"m","input":"hi","dimensions":2}`, `[3,4.0]`},
		"mistral": {`/v1/embeddings {"model":"m","input":"hi","output_dimension":2}`, `[3,4.0]`},
		"gemini":  {`/v1beta/models/m:embedContent {"model":"models/m","content":{"parts":[{"text":"hi"}]},"outputDimensionality":2}`, `[0.5,1e-7]`},
	} {
		f := newFixture(t, embedded, nil)
		f.wantOutput(model.TypeGenerateEmbeddings, `"llmProvider":"`+provider+`","model":"m","text":"hi","dimensions":"2"`, `{"result":`+want[1]+`}`)
		if sent := f.provider.Requests()[0]; sent.Path+" "+string(sent.Body) != want[0] {
			t.Errorf("%s was sent %s %s", provider, sent.Path, sent.Body)
		}
	}
	for _, reply := range []string{`{}`, `{"data":[{"embedding":[]}]}`, `{"data":[{"embedding":[null]}]}`} {
		newFixture(t, reply, nil).wantFailure(model.TypeGenerateEmbeddings, `"llmProvider":"openai","model":"m","text":"hi"`, "must be a list of", false)
	}
}

func TestWrites(t *testing.T) {
	f := newFixture(t, embedded, nil)
	if got := f.run(model.TypeIndexText, `"index":"docs","docId":7,"text":{"a":1}`); string(got.Output) != `{}` || got.Tokens.TotalTokens != 6 {
		t.Errorf("got %+v", got)
	}
	for range 2 {
		f.wantOutput(model.TypeStoreEmbeddings, `"index":"docs","embeddings":[1]`, `{"result":1}`)
	}
	if w := f.builtIn.written; len(w) != 3 || w[0] != `docs/7/7 {"a":1} [3 4]` || w[1] != w[2] {
		t.Errorf("wrote %q", w)
	}
	f.wantOutput(model.TypeSearchIndex, `"index":"dcos","query":"q"`, `{"result":[],"warning":"nothing is indexed in the index \"dcos\""}`)
}

func TestBadInputIsTerminalAndCostsNoCall(t *testing.T) {
	f := newFixture(t, embedded, map[string]string{"pg": "postgres://user@127.0.0.1:1/unused"})
	for _, c := range [][3]string{
		{model.TypeGenerateEmbeddings, `"llmProvider":"openai","model":"m","text":" "`, "text is blank"},
		{model.TypeGenerateEmbeddings, `"llmProvider":"anthropic","model":"m","text":"t"`, "makes no embeddings"},
		{model.TypeIndexText, `"index":"docs","text":"t","docId":""`, "needs a docId"},
		{model.TypeIndexText, `"text":"t","docId":"d"`, "name of an index"},
		{model.TypeIndexText, `"index":"docs","docId":"d","text":"` + strings.Repeat("x", maxDocumentBytes+1) + `"`, "limit of 1 MB"},
		{model.TypeIndexText, `"vectorDB":"pinecone","index":"docs","text":"t","docId":"d"`, `no connection "pinecone"`},
		{model.TypeIndexText, `"vectorDB":"pg","index":"docs","namespace":"a\"; b","text":"t","docId":"d"`, "1 to 63 letters"},
		{model.TypeSearchIndex, `"index":"docs","query":"q","maxResults":1001`, "maxResults must"},
		{model.TypeSearchIndex, `"index":"docs","query":"q","distanceMetric":"cos"`, "distanceMetric must"},
		{model.TypeSearchEmbeddings, `"index":"docs","embeddings":[1,"x"]`, "item 1"},
		{model.TypeStoreEmbeddings, `"index":"docs","embeddings":[1e39]`, "32 bits"},
	} {
		f.wantFailure(c[0], c[1], c[2], true)
	}
	f.grants = grant.Of(&model.Namespace{Name: "team"})
	f.wantFailure(model.TypeSearchIndex, `"vectorDB":"pg","index":"docs","namespace":"n","query":"q"`, "grant", true)
	if sent := f.provider.Requests(); len(sent) > 0 {
		t.Errorf("the provider was sent %s", sent[0].Body)
	}
}

func TestDistances(t *testing.T) {
	for metric, want := range map[Metric]float64{L2: math.Sqrt2, Cosine: 0.04, InnerProduct: -24} {
		if got := metric.Distance([]float32{3, 4}, []float32{4, 3}); math.Abs(got-want) > 1e-12 {
			t.Errorf("%s is %v, want %v", metric, got, want)
		}
	}
	if got := Cosine.Distance([]float32{0}, []float32{1}); got != 1 {
		t.Errorf("from nothing it is %v", got)
	}
}
