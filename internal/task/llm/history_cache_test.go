package llm

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

type countedSource struct {
	graph.Source
	rows int
}

func (s *countedSource) Select(selection state.Select) []*state.Task {
	found := s.Source.Select(selection)
	s.rows += len(found)
	return found
}

func TestALateTurnReadsNoMoreThanAnEarlyOne(t *testing.T) {
	var tasks []*state.Task
	add := func(ref string, scope state.Scope, output string) *state.Task {
		tasks = append(tasks, &state.Task{
			N: len(tasks) + 1, Ref: ref, Pass: scope.Key(), Status: model.TaskCompleted, Output: state.Payload{Data: []byte(output)},
			TaskDetail: state.TaskDetail{Scope: scope, Shape: "blank", Settled: true},
		})
		return tasks[len(tasks)-1]
	}
	loop, cache, asked := add("loop", nil, "{}"), NewCache(), &dialogue{Participants: map[string]string{"note": "user"}}
	rows := map[int]int{}
	for pass := 1; pass <= 200; pass++ {
		scope := loop.Scope.Within(loop.N, pass)
		chat := add("chat", scope, fmt.Sprintf(`{"toolCalls":[{"taskReferenceName":"c%d","name":"stock"}]}`, pass))
		source := &countedSource{Source: graph.NewLoaded(tasks, map[string]*plan.Plan{"blank": plan.Blank()})}
		turns := (&history{source: source, chat: chat, cache: cache}).turns(asked)
		if rows[pass] = source.rows; len(turns) != 2*(pass-1) {
			t.Fatalf("pass %d has %d turns", pass, len(turns))
		}
		if pass == 200 && !reflect.DeepEqual(turns, (&history{source: source, chat: chat}).turns(asked)) {
			t.Error("a node without the cache builds another history")
		}
		add(fmt.Sprint("c", pass), scope, `{"left":4}`)
		add("note", scope, `{"result":"Hurry."}`)
	}
	if rows[200] > rows[10] {
		t.Errorf("turn 10 read %d attempts, and turn 200 read %d", rows[10], rows[200])
	}
}
