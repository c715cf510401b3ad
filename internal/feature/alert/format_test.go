package alert

import (
	"fmt"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// The bodies are spelled out as a released server stores them. Add to them, but change none.
func TestStoredEntriesGoOnWorking(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		now := c.clock.Now()
		rule := fmt.Sprintf(`{"rule":{"name":"r","type":"RUN_FAILED","url":%q,"groupSeconds":60,"labels":{"city":"Oslo"}},"since":1,"sent":%d,
			"gathered":{"alert":{"rule":"r","type":"RUN_FAILED","count":4,"correlationId":"a"},"depth":2,"described":true}}`, c.url, now)
		const failure = `{"alert":{"workflowId":"w","workflowName":"job","correlationId":"b","status":"FAILED","labels":{"city":"Oslo"}}}`
		c.ok(c.engine.CommitEntries([]state.EntryWrite{
			{
				Entry:  state.Entry{EntryRef: state.EntryRef{Kind: "alert-rule", ID: state.EntryID("r")}, Due: now + 60_000, Body: []byte(rule)},
				Labels: state.Labels{Status: "live", Subject: "RUN_FAILED"},
			},
			{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "alert-failure", ID: "f"}, Due: now, Body: []byte(failure)}},
		}...))
		c.sees("")
		c.after(time.Minute, "b5")

		row, err := c.table.Decode(&state.Entry{Version: 1, Body: []byte(`{"look":1,"since":2,"cursor":3,"firing":true}`)})
		c.ok(err)
		c.equal("what a rule remembers", []any{row.CheckAt, row.conditionState}, []any{1, conditionState{Since: 2, Cursor: 3, Firing: true}})
	})
}
