package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/llm"
	"github.com/attacca-engine/attacca/model"
)

const (
	tokensPerCall = 10
	withinBudget  = "no model is called once a run has used up its budget"
	wholeHistory  = "a chat is sent its earlier passes, and no others"
)

// spending is what the model knows of its callers.
type spending struct {
	byRun map[state.Key]int64
	// spent has the run's tokens as of an attempt's last claim, if they had used up its budget.
	spent map[claim]state.Tokens
}

type claim struct {
	state.TaskAddress
	version int64
}

func (s *simulation) addModels() {
	for _, w := range s.worlds {
		w.library.models, w.spending = true, spending{byRun: map[state.Key]int64{}, spent: map[claim]state.Tokens{}}
	}
}

func (a *generator) chat(at spot) []object {
	return a.withPolicies(a.task(at, model.TypeLLMChatComplete, object{"llmProvider": "openai", "model": "small", "userInput": "Go on."}))
}

// chatModel reads the conversation as the real call does, and then behaves like any remote server. Its reply is its task's id.
type chatModel struct{ node *node }

func (m chatModel) Run(ctx context.Context, request task.Request) task.Result {
	w, t := m.node.w, request.Task
	if t.Workflow == agentName {
		return w.answerAgent(ctx)
	}
	r := w.oracle.byKey[t.Run]
	if then, spent := w.spending.spent[claim{t.Address(), t.Version}]; spent && then.Budget == r.Tokens.Budget && then.Restarted == r.Tokens.Restarted {
		w.fail(withinBudget, "%s of %s was called with %+v", describeTask(t), r.label, then)
	}
	before := r.Run
	var shown *model.Conversation
	if err := request.Read(func(source graph.Source) { shown, _ = llm.Show(source, before, t) }); err != nil {
		return task.Result{Requeue: err}
	}
	if now := r.task(t.N); shown != nil && now != nil && now.Open() && !now.Retired && r.open() && r.Generation == before.Generation && now.Resets == t.Resets {
		m.checkHistory(r, t, shown)
	}
	result := remote(m).Run(ctx, request)
	w.spending.byRun[t.Run] += tokensPerCall
	result.Tokens = model.TokenUsage{PromptTokens: tokensPerCall - 1, CompletionTokens: 1, TotalTokens: tokensPerCall}
	if !result.Failed {
		result.Output = fmt.Appendf(nil, `{"result":%q}`, t.ID())
	}
	return result
}

func (m chatModel) checkHistory(r *run, t *state.Task, shown *model.Conversation) {
	var got, want []string
	for _, message := range shown.Messages {
		if message.TaskID != "" {
			got = append(got, message.Text)
		}
	}
	for _, earlier := range r.tasks {
		answered := string(r.data(earlier.Output)) == fmt.Sprintf(`{"result":%q}`, earlier.ID()) && earlier.Status == model.TaskCompleted
		stands := !earlier.Retried && !earlier.Rewound && !earlier.Undone && !r.dropped(earlier)
		if answered && stands && earlier.Ref == t.Ref && earlier.Pass < t.Pass && slices.Equal(earlier.Scope.Batches(), t.Scope.Batches()) {
			want = append(want, earlier.ID())
		}
	}
	if len(want) > 0 {
		m.node.w.tally["chat with a history"]++
	}
	if !slices.Equal(got, want) {
		m.node.w.fail(wholeHistory, "%s got %v, and not %v\n%s", describeTask(t), got, want, m.node.w.oracle.describeRun(r))
	}
}

func notesSpentBudget(w *world, r *run, claimed *state.Task) error {
	if tokens := r.Tokens; tokens.Budget > 0 && tokens.All().TotalTokens-tokens.Restarted >= tokens.Budget {
		w.spending.spent[claim{claimed.Address(), claimed.Version}] = tokens
	}
	return nil
}

// tokensAddUp allows for a call whose node died before it could report.
func tokensAddUp(w *world, r *run) error {
	if !w.library.models || r.erased {
		return nil
	}
	var answered, below int64
	for _, t := range r.tasks {
		if string(r.data(t.Output)) == fmt.Sprintf(`{"result":%q}`, t.ID()) {
			answered += tokensPerCall
		}
		below += t.Child.Tokens.TotalTokens
	}
	if own := r.Tokens.Own.TotalTokens; own < answered || own > w.spending.byRun[r.Key] {
		return fmt.Errorf("it counts %d tokens, but has replies for %d, and its calls used %d", own, answered, w.spending.byRun[r.Key])
	}
	if r.Tokens.Below.TotalTokens < below {
		return fmt.Errorf("it counts %d tokens of children, which have reported %d", r.Tokens.Below.TotalTokens, below)
	}
	return nil
}

func tokensWereReported(w *world, atRest bool) error {
	for _, r := range w.oracle.runs {
		if !atRest || r.erased || r.Removal != state.Present {
			continue
		}
		for _, t := range r.tasks {
			child := w.oracle.byKey[t.Child.Key]
			if child != nil && !child.erased && child.Removal == state.Present && child.ParentTask == t.Address() && !r.dropped(t) && t.Child.Tokens != child.Tokens.All() {
				return fmt.Errorf("%s of %s has heard of %+v, and its child has used %+v", describeTask(t), r.label, t.Child.Tokens, child.Tokens.All())
			}
		}
	}
	return nil
}
