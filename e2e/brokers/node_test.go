package brokers

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

type node struct {
	*harness.Node
	t *testing.T
}

// startNode starts the binary with two workflows: emit publishes its input's n to its input's sink, and started only ends.
func (s *server) startNode(t *testing.T, flags ...string) node {
	n := node{harness.Start(t, harness.Options{Args: slices.Concat(s.flags, flags, []string{"--kafka-group=" + t.Name()})}), t}
	n.Register(`{"name": "emit", "tasks": [{"name": "emit", "taskReferenceName": "emit", "type": "EVENT",
			"sink": "${workflow.input.sink}", "inputParameters": {"n": "${workflow.input.n}"}}]}`,
		`{"name": "started", "tasks": [{"name": "end", "taskReferenceName": "end", "type": "NOOP"}]}`)
	t.Cleanup(func() {
		if strings.Contains(n.Log(), password) {
			t.Error("the log holds the password")
		}
	})
	return n
}

// path is how a handler reads a member of the message.
func (k kind) path(member string) string {
	if k.name == "kafka" {
		return "payload." + member
	}
	return member
}

// addHandler makes all but probes start a run, correlated by the message's n. It returns the event.
func (n node) addHandler(k kind, destination string) string {
	event := k.name + ":" + destination
	n.Must(http.MethodPost, "/event", map[string]any{
		"name": uniqueName(), "event": event, "active": true, "condition": "JSON.stringify($).indexOf('probe') < 0",
		"actions": []any{map[string]any{"action": "start_workflow", "start_workflow": map[string]any{
			"name": "started", "correlationId": "${" + k.path("n") + "}",
		}}},
	}, nil)
	return event
}

// handle is addHandler, and waits until messages arrive.
func (n node) handle(k kind, destination string) string {
	event := n.addHandler(k, destination)
	probe(n.t, k.provider(n.t), destination, func() bool { return len(n.log(event, "")) > 0 })
	return event
}

type logEntry struct {
	MessageID, Status string
	Payload           json.RawMessage
}

func (n node) log(event, status string) []logEntry {
	var page struct{ Results []logEntry }
	n.Must(http.MethodGet, "/event/log?"+url.Values{"event": {event}, "status": {status}}.Encode(), nil, &page)
	return page.Results
}

// consumption says whether an event is consumed, and why not.
func (n node) consumption(event string) string {
	var queues map[string]json.RawMessage
	n.Must(http.MethodGet, "/admin/queues?verbose=true", nil, &queues)
	return string(queues[event])
}

// started counts the runs that handlers have started, by correlation id.
func (n node) started() map[string]int {
	var page struct {
		Results []struct{ CorrelationID string }
	}
	n.Must(http.MethodGet, "/workflow/search?size=5000&query="+url.QueryEscape("workflowType='started'"), nil, &page)
	runs := map[string]int{}
	for _, run := range page.Results {
		runs[run.CorrelationID]++
	}
	return runs
}

func (n node) awaitStarted(count int) map[string]int {
	n.t.Helper()
	harness.Eventually(n.t, func() error {
		if got := len(n.started()); got < count {
			time.Sleep(time.Second / 5)
			return fmt.Errorf("%d of %d messages have started a run", got, count)
		}
		return nil
	})
	return n.started()
}

func (n node) awaitRuns(count int, pause time.Duration) {
	n.t.Helper()
	var page struct{ TotalHits int }
	for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); time.Sleep(pause) {
		n.Must(http.MethodGet, "/workflow/search?size=1&query="+url.QueryEscape("workflowType='started'"), nil, &page)
		if page.TotalHits >= count {
			return
		}
	}
	n.t.Fatalf("%d of %d runs have started", page.TotalHits, count)
}

func (n node) emit(sink string, number any) string {
	return n.MustStart("emit", map[string]any{"sink": sink, "n": number})
}

func (n node) expectEnd(id, status string) harness.Workflow {
	n.t.Helper()
	run := n.AwaitEnd(id)
	if run.Status != status {
		n.t.Fatalf("want %s, got %+v", status, run)
	}
	return run
}

func checkRoundTrip(t *testing.T, k kind) {
	n, destination := k.startNode(t), k.destination()
	event := n.handle(k, destination)
	run := n.expectEnd(n.emit(event, "first"), "COMPLETED")
	if runs := n.awaitStarted(1); runs["first"] == 0 {
		t.Errorf("started %v", runs)
	}
	if entries := n.log(event, "COMPLETED"); len(entries) == 0 || !k.noHeaders && entries[0].MessageID != run.Tasks[0].TaskID {
		t.Errorf("the log of task %s's event is %+v", run.Tasks[0].TaskID, entries)
	}

	send(t, k.provider(t), destination, broker.Message{Body: []byte(`not "JSON" {`)})
	harness.Eventually(t, func() error {
		if !slices.ContainsFunc(n.log(event, ""), func(e logEntry) bool { return strings.Contains(string(e.Payload), `not \"JSON\" {`) }) {
			return errors.New("the message that is not JSON is not in the log")
		}
		return nil
	})
	n.expectEnd(n.emit(event, "next"), "COMPLETED")
	harness.Eventually(t, func() error {
		if n.started()["next"] == 0 {
			return errors.New("the message after it has started nothing")
		}
		return nil
	})

	if run := n.expectEnd(n.emit(k.name+":"+strings.Repeat("x", 300), 1), "FAILED"); run.ReasonForIncompletion == "" {
		t.Error("a bad destination failed the run for no reason")
	}
	n.Terminate()
	if code := n.Wait(); code != 0 {
		t.Errorf("exit code %d after SIGTERM", code)
	}
}

func checkNoConsume(t *testing.T, k kind) {
	quiet, destination := k.startNode(t, "--no-consume"), k.destination()
	event := quiet.addHandler(k, destination)
	n := k.startNode(t)
	n.handle(k, destination)
	for i := range 20 {
		quiet.expectEnd(quiet.emit(event, i), "COMPLETED")
	}
	n.awaitStarted(20)
	if entries := quiet.log(event, ""); len(entries) > 0 {
		t.Errorf("the node consumed %d messages", len(entries))
	}
}

func checkKill(t *testing.T, k kind) {
	if k.forgets {
		testenv.Skip(t, "the broker stores nothing")
	}
	const count = 1000
	n, provider, destination := k.startNode(t), k.provider(t), k.destination()
	n.handle(k, destination)
	var attempts [count]int
	sendAll := func(from, to int) {
		for i := from; i < to; i++ {
			message := k.numbered(i)
			if i%2 == 0 {
				message.ID = fmt.Sprint("m", i)
			}
			// A message that had to be sent again is a second message, unless an id travels with it.
			if attempts[i] = send(t, provider, destination, message); message.ID != "" && !k.noHeaders {
				attempts[i] = 1
			}
		}
	}
	// The backlog stays short, because moto's work for each message grows with it.
	const round, fatal = 25, 200
	var killed time.Time
	for sent := 0; sent < count; sent += round {
		if sent != fatal {
			sendAll(sent, sent+round)
			n.awaitRuns(sent, 20*time.Millisecond)
			continue
		}
		// Messages pile up while the node is frozen, so that it is in full flow when it dies.
		n.Stop()
		sendAll(sent, sent+round)
		n.Continue()
		n.awaitRuns(sent+1, 0)
		n.Restart()
		killed = time.Now()
	}
	n.awaitStarted(count)
	time.Sleep(time.Until(killed.Add(link.Lease + 2*time.Second))) // what was handled but not acknowledged comes again
	runs := n.started()
	for i := range count {
		if got := runs[fmt.Sprint(i)]; got < 1 || got > attempts[i] {
			t.Errorf("message %d started %d runs", i, got)
		}
	}
	if len(runs) != count {
		t.Errorf("%d messages started %d runs", count, len(runs))
	}
}

func checkRestart(t *testing.T, s *server, kinds []kind) {
	n := s.startNode(t)
	var events, waiting []string
	for _, k := range kinds {
		events = append(events, n.handle(k, k.destination()))
		n.expectEnd(n.emit(events[len(events)-1], "before "+k.name), "COMPLETED")
	}
	n.awaitStarted(len(kinds))

	s.process.Kill()
	for i, k := range kinds {
		waiting = append(waiting, n.emit(events[i], "during "+k.name))
	}
	n.expectEnd(n.emit("conductor", 0), "COMPLETED")
	time.Sleep(time.Second)
	for _, id := range waiting {
		if run, err := n.Workflow(id); err != nil || run.Status != "RUNNING" {
			t.Fatalf("with the broker down: %+v, %v", run, err)
		}
	}

	awaitConsuming := func(want string) {
		harness.Eventually(t, func() error {
			for _, event := range events {
				if state := n.consumption(event); !strings.Contains(state, `"consuming":`+want) {
					return fmt.Errorf("%s shows %s", event, state)
				}
			}
			return nil
		})
	}
	awaitConsuming("false")

	s.start()
	for _, id := range waiting {
		n.expectEnd(id, "COMPLETED")
	}
	awaitConsuming("true")
	runs := n.awaitStarted(2 * len(kinds))
	for _, k := range kinds {
		if got := runs["during "+k.name]; got == 0 || got > 1 && !k.noHeaders {
			t.Errorf("started %v", runs)
		}
	}
}
