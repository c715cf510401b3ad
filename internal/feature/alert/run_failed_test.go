package alert

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

func TestOneFailureThatManyRulesMakeMuchOfTakesSeveralCommits(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		const rules = 8
		c.define("wordy", `{"name": "stop", "taskReferenceName": "stop", "type": "TERMINATE",
			"inputParameters": {"terminationStatus": "FAILED", "workflowOutput": {"text": "`+strings.Repeat("x", 60_000)+`"}}}`)
		for i := range rules {
			c.ok(c.SaveRule(c.Context(), decoded[model.AlertRule](c, fmt.Sprintf(
				`{"name": "r%d", "type": "RUN_FAILED", "url": %q, "groupSeconds": 0, "template": {"text": %q}}`, i, c.url, strings.Repeat("${output.text}", 15)))))
		}
		c.start("wordy", "a", "Oslo")
		c.await("the failure's note", func() any {
			page, err := c.parts.Store.FindEntries(c.Context(), store.EntryFilter{Kind: failures, Count: true})
			c.ok(err)
			return page.Total
		}, 0)
		for i := range rules {
			page, err := c.Notifier.Alerts(c.Context(), fmt.Sprint("r", i), 0, 10)
			c.ok(err)
			c.equal("the alerts of a rule", len(page.Results), 1)
		}

		// A note that is put to the rules directly shows how far one evaluation goes.
		e := c.begin(c.Context())
		f := draft{Alert: model.Alert{WorkflowName: "wordy", Output: model.Object(`{"text":"` + strings.Repeat("x", 60_000) + `"}`)}, Described: true}
		c.ok(e.matchFailures([]*state.Entry{{EntryRef: state.EntryRef{Kind: failures, ID: "again"}, Body: entries.Encode(f)}}))
		if e.bytes < maxCommitBytes || e.bytes > maxCommitBytes+2*maxBodyBytes {
			c.Errorf("one evaluation raised %d bytes", e.bytes)
		}
	})
}
