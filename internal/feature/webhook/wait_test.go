package webhook_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func TestEachOrderGetsItsOwnPaymentInARace(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("order", gate, waits("paid", `"${workflow.input.order}"`))
		ids := make([]string, 30)
		for i := range ids {
			ids[i] = c.start("order", map[string]int{"order": i})
		}
		var racing sync.WaitGroup
		for i, id := range ids {
			racing.Go(func() { c.deliver(strconv.Itoa(i), 100+i) })
			racing.Go(func() { c.pass(id) })
		}
		racing.Wait()
		for i, id := range ids {
			c.takes(id, strconv.Itoa(100+i))
		}
	})
}

func TestALoopTakesEachDeliveryOnceAndInOrder(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("meter", gate, `{"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "loopCondition": "true",
			"loopOver": [`+waits("tick", `"a"`)+`]}`)
		c.deliver("a", 0) // before the run
		id := c.start("meter", nil)
		c.deliver("a", 1)
		c.deliver("b", 9)
		c.deliver("a", 2)
		c.pass(id)
		c.takes(id, "1 2 IN_PROGRESS")
		c.deliver("a", 3)
		c.takes(id, "1 2 3 IN_PROGRESS")
	})
}

func TestTasksShareALateDeliveryButNotAnEarlyOne(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("batch", gate, `{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": [1, 2, 3, 4], "maxConcurrency": 4},
			"loopOver": [`+waits("ready", `"a"`)+`]}`)
		id, other := c.start("batch", nil), c.start("batch", nil)
		c.deliver("a", 1)
		c.deliver("a", 2)
		reads := func(id, want string) {
			eventually(c.t, want, func() any { return strings.Join(slices.Sorted(slices.Values(c.taken(id))), " ") })
		}
		for _, id := range []string{id, other} {
			c.pass(id)
			reads(id, "1 2 IN_PROGRESS IN_PROGRESS")
		}
		c.deliver("a", 3)
		reads(id, "1 2 3 3")
		reads(other, "1 2 3 3")
		says(c.t, c.log()[0].Output, id)
		says(c.t, c.log()[0].Output, other)
	})
}

func TestARunDoesNotTakeTheDeliveryThatStartedIt(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("chat", waits("reply", `"${workflow.input.key}"`))
		c.save(model.Webhook{Receivers: map[string]int{"chat": 1}, WorkflowsToStart: map[string]int{"chat": 0}})
		for n := range 10 {
			c.deliver("a", n)
		}
		var runs struct{ Results []struct{ WorkflowID string } }
		eventually(c.t, 10, func() any {
			c.api.Must(http.MethodGet, "/workflow/search?sort=startTime:ASC", nil, &runs)
			return len(runs.Results)
		})
		for n, run := range runs.Results[:9] {
			c.takes(run.WorkflowID, strconv.Itoa(n+1))
		}
		c.takes(runs.Results[9].WorkflowID, "IN_PROGRESS")
	})
}

func TestARetryTakesWhatCameMeanwhileAndARestartDoesNot(t *testing.T) {
	t.Parallel()
	c := launch(t, server.Config{}, 1)
	c.define("order", waits("paid", `"a"`, `"timeoutSeconds": "${workflow.input.seconds}"`))
	id := c.start("order", map[string]int{"seconds": 1})
	eventually(t, model.WorkflowFailed, func() any { return c.run(id).Status })
	says(t, c.run(id).ReasonForIncompletion, "No delivery has matched within the timeoutSeconds")
	c.deliver("a", 1)
	c.logs("webhook:wait:order=KEPT")
	must(t, c.Retry(t.Context(), id))
	c.takes(id, "FAILED 1")
	c.deliver("a", 2)
	must(t, c.Restart(t.Context(), id))
	c.takes(id, "FAILED")
}

const anyMatches = `{"name": "w", "taskReferenceName": "w", "type": "WAIT_FOR_WEBHOOK", "inputParameters": {"matches": "${workflow.input.matches}"}}`

func TestMatchesAreReadAsText(t *testing.T) {
	t.Parallel()
	c := launch(t, server.Config{}, 1)
	c.define("gated", gate, anyMatches)
	c.define("any", anyMatches)
	start := func(matches string) string {
		return c.start("any", model.Raw(`{"matches": `+matches+`}`))
	}
	wants := map[string]string{}
	for matches, want := range map[string]string{
		`{"$['n']": "7", "paid": true}`: "7", `{"$.lines[*].sku": "x"}`: "7", `{"$.lines[?(@.sku == 'y')].count": 2}`: "7", `{"$.tags": "first"}`: "7",
		`{"$.tags": "second"}`: "IN_PROGRESS", `{"$.n": 7, "$.absent": "null"}`: "IN_PROGRESS", `{"$.none": "null"}`: "IN_PROGRESS",
	} {
		wants[start(matches)] = want
	}
	c.post(address, `{"n": 7, "paid": "true", "none": null, "tags": ["first", "second"], "lines": [{"sku": "x"}, {"sku": "y", "count": 2}]}`, token)
	for id, want := range wants {
		c.takes(id, want)
	}
	id := c.start("gated", model.Raw(`{"matches": {"new": "shape"}}`))
	c.save(model.Webhook{Receivers: map[string]int{"gated": 1}})
	c.post(address, `{"n": 8, "new": "shape"}`, token)
	c.pass(id)
	c.takes(id, "8")

	for matches, reason := range map[string]string{
		`{}`: "at least one JSONPath", `null`: "at least one JSONPath", `{"$.a": null}`: "$.a has a null value", `{"$.a[": 1}`: "$.a[ is not a JSONPath",
	} {
		says(t, c.run(start(matches)).ReasonForIncompletion, reason)
	}
	err := c.api.Call(http.MethodPost, "/metadata/workflow", `{"name": "typo", "tasks": [{"name": "w", "taskReferenceName": "w", "type": "WAIT_FOR_WEBHOOK",
		"inputParameters": {"matches": {"$.items[?(@.id == '${workflow.input.id}')].state": "paid"}}}]}`, nil)
	says(t, err, "only the values of matches are expanded")
}

func TestAWorkflowHasAtMostAHundredShapes(t *testing.T) {
	t.Parallel()
	c := launch(t, server.Config{}, 1)
	c.define("any", anyMatches)
	for i := range 101 {
		c.start("any", map[string]any{"matches": map[string]int{fmt.Sprint("$.varies", i): 1}})
	}
	var failed struct {
		Results []struct{ ReasonForIncompletion string }
	}
	eventually(t, 1, func() any {
		c.api.Must(http.MethodGet, "/workflow/search?query=status%3DFAILED", nil, &failed)
		return len(failed.Results)
	})
	says(t, failed.Results[0].ReasonForIncompletion, "100 different sets of paths")
}

func TestASkillWaitsInANamespaceAndExplainSaysForWhat(t *testing.T) {
	onBothStores(t, func(root *cluster) {
		must(root.t, root.CreateNamespace(root.t.Context(), &model.Namespace{Name: "shop"}))
		var roots []string
		for _, node := range root.roots {
			roots = append(roots, node+"/ns/shop")
		}
		c := connect(root.t, roots)
		c.api.Register(`{"name": "order", "tasks": [` + gate + `]}`)
		id := c.start("order", nil)
		c.api.Must(http.MethodPost, "/workflow/"+id+"/skills", `[{"id": "s", "version": 1, "tasks": [`+waits("paid", `"a"`)+`]}]`, nil)
		c.takes(id, "IN_PROGRESS")
		explained := func() string {
			waits, err := c.Explain(c.t.Context(), id)
			must(c.t, err)
			return fmt.Sprint(waits)
		}
		says(c.t, explained(), `matches {"$.key":"a"}, but no webhook has order in its receiverWorkflowNamesToVersions`)
		says(c.t, c.save(model.Webhook{}).URL, "/ns/shop/api/webhook/bank")
		root.save(model.Webhook{Receivers: map[string]int{"order": 1}})
		root.deliver("a", 1)
		c.deliver("a", 2)
		c.logs("=UNMATCHED")

		c.save(model.Webhook{Receivers: map[string]int{"order": 1}})
		says(c.t, explained(), "to the webhook bank")
		c.api.Must(http.MethodPost, "/event/log/replay?event=webhook:bank", nil, nil)
		c.takes(id, "2")
		c.logs("webhook:wait:order=COMPLETED")
	})
}

func TestADeliveryIsMaskedAndRemovedWithItsRun(t *testing.T) {
	t.Parallel()
	c := launch(t, server.Config{}, 1)
	c.save(model.Webhook{Receivers: map[string]int{"order": 1}})
	c.api.Register(`{"name": "order", "maskedFields": ["card"], "tasks": [` + waits("paid", `"a"`) + `]}`)
	c.post(address, `{"key": "b", "card": "4242"}`, token)
	id := c.start("order", nil)
	c.post(address, `{"key": "a", "n": 1, "card": "4242"}`, token)
	c.takes(id, "1")
	c.logs("webhook:wait:order=COMPLETED webhook:wait:order=KEPT")
	payloads := func() string { return string(c.log()[0].Payload) + string(c.log()[1].Payload) }
	equal(t, "the payloads", payloads(), `{"key":"a","n":1,"card":"***"}{"key":"b","card":"***"}`)
	must(t, c.Remove(t.Context(), id))
	says(t, c.log()[0].Reason, "removed with its run")
	equal(t, "the payloads", strings.TrimPrefix(payloads(), "null"), `{"key":"b","card":"***"}`)
}
