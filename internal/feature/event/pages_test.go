package event_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// many is more than is listed at a time, of runs with one key or of lines to replay.
const many = 2100

func TestAKeyReachesMoreRunsThanAreListedAtATime(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("cart", tasks(wait("checkout"), pull("1")))
	must(t, n.engine.EachOf(many, 64, func(int) error {
		_, err := n.engine.Start(t.Context(), &model.StartWorkflowRequest{Name: "cart", CorrelationID: new("li")})
		return err
	}))
	n.on("pay", "paid", "", action("complete_task", `"correlationId": "li", "taskRefName": "checkout"`))
	n.on("add", "added", "", action("signal_workflow", `"correlationId": "li", "name": "item"`))
	must(t, n.deliver("paid", "a", `{}`))
	equal(t, "runs reached", member(n.entries(event.Filter{})[0].Output, "workflowCount"), fmt.Sprint(many))
	must(t, n.deliver("added", "b", `{}`))
	ended, err := n.ListRuns(t.Context(), store.RunFilter{Name: "cart", Statuses: []model.WorkflowStatus{model.WorkflowCompleted}})
	must(t, err)
	equal(t, "runs that took the signal", len(ended), many)
}

func TestAReplayTriesEachOfManyLinesOnce(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	must(t, n.engine.EachOf(many, 64, func(i int) error { return n.deliver("e", fmt.Sprint(i), `{}`) }))
	n.on("h", "e", "", action("start_workflow", `"name": "missing"`))
	n.replay(event.Filter{Event: "e"}, many)
	page, err := n.FindEntries(t.Context(), store.EntryFilter{Kind: state.EventLog, Size: 2 * many})
	must(t, err)
	equal(t, "lines", len(page.Hits), many)
	for _, entry := range page.Hits {
		equal(t, "the version of "+entry.ID, entry.Version, 1)
	}
}

func TestALargePayloadIsListedAndReplayedWhole(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	text := `"` + strings.Repeat("x", 100_000) + `"`
	must(t, n.deliver("e", "m", `{"text":`+text+`}`))
	equal(t, "listed whole", member(model.Object(n.entries(event.Filter{})[0].Payload), "text") == text, true)
	n.define("child", tasks(wait("w")))
	n.on("h", "e", "", action("start_workflow", `"name": "child", "input": {"text": "${text}"}`))
	n.replay(event.Filter{Event: "e"}, 1)
	equal(t, "replayed whole", member(n.runs("child")[0].Input, "text") == text, true)
}
