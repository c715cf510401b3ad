package wide

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

// stepType is the task that each interface's worker does. It answers as [add] does.
const stepType = "wide_step"

// caller is an interface, used in its usual way.
type caller interface {
	// run starts a run and returns its output once it has completed.
	run(ctx context.Context, workflow string, n int, data *payload) (output any, err error)
	// read returns the outputs of a run's tasks.
	read(ctx context.Context, id string) (outputs []any, err error)
	search(ctx context.Context, query string) (ids []string, err error)
}

// sender is a caller that has signals and skills. A refusal is an error, or else shows in the run's output.
type sender interface {
	start(ctx context.Context, workflow string, n int, data *payload) (id string, err error)
	signal(ctx context.Context, id, name string, n int, data *payload) error
	addSkill(ctx context.Context, id string, skill *model.Skill) error
	await(ctx context.Context, id string) (output any, err error)
}

type record struct {
	ID    int      `json:"id"`
	Name  string   `json:"name"`
	Price float64  `json:"price"`
	Tags  []string `json:"tags"`
}

// input is that of every run, step and signal.
type input struct {
	N    int      `json:"n"`
	Data []record `json:"data"`
}

type answer struct {
	N int `json:"n"`
}

// add is what every step does. Its answer shows that the data came whole.
func add(in input) answer { return answer{in.N + len(in.Data)} }

// payload is records of about 100 bytes, numbered from 1, and a file that has them for other processes.
type payload struct {
	records []record
	file    string
}

func newPayload(b *testing.B, kilobytes int) *payload {
	p := &payload{file: filepath.Join(b.TempDir(), "data.json")}
	for i := range 10 * kilobytes {
		p.records = append(p.records, record{i + 1, rand.Text(), float64(i%1000) + 0.25, []string{"in stock", "ships abroad"}})
	}
	text, err := json.Marshal(p.records)
	must(b, err)
	must(b, os.WriteFile(p.file, text, 0o644))
	return p
}

// total sums every member named n, at any depth.
func total(value any) (sum int) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			sum += total(element)
		}
	case map[string]any:
		n, _ := value["n"].(float64)
		sum = int(n)
		for _, member := range value {
			sum += total(member)
		}
	}
	return sum
}
