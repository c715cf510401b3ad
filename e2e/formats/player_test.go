package formats

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// player takes a flight through its steps.
type player struct {
	*flight
	t      *testing.T
	client *harness.Client
	// past is set only while a fixture is written.
	past *pastStore
}

func (f *flight) workflow() string { return strings.ReplaceAll(f.Name, " ", "_") }

// play carries out steps. Those of a stored fixture must keep their meaning.
//
//	start                          starts a run
//	import                         replaces the first run by an import of its record, under ids that spell nothing out
//	await REF STATUS               waits for a task of the first run
//	cut, await cut                 refuses the server's own next commits, and waits for the first
//	METHOD /path [BODY] [=> TEXT]  makes a request, whose reply must hold the text; a GET is repeated until it does
//
// {id} is the first run, {task} its first task, and {child} that task's sub-workflow.
func (p player) play(steps []string) {
	for _, step := range steps {
		verb, rest, _ := strings.Cut(step, " ")
		switch {
		case step == "start":
			var id string
			p.client.Must(http.MethodPost, "/workflow", map[string]any{
				"name": p.workflow(), "input": p.input, "correlationId": p.workflow(),
				"idempotencyKey": fmt.Sprint(p.workflow(), "-", len(p.IDs)), "idempotencyStrategy": "FAIL",
			}, &id)
			p.IDs = append(p.IDs, id)
		case step == "import":
			var record string
			p.client.Must(http.MethodGet, "/workflow/"+p.IDs[0], nil, &record)
			p.client.Must(http.MethodDelete, "/workflow/"+p.IDs[0]+"/remove?archiveWorkflow=false", nil, nil)
			foreign := func(text string) string { return uuidVersion.ReplaceAllString(text, "${1}4") }
			p.client.Must(http.MethodPost, "/admin/import", `{"runs": [`+foreign(record)+`]}`, nil)
			p.IDs[0] = foreign(p.IDs[0])
		case step == "cut":
			p.past.cut.Store(true)
		case step == "await cut":
			harness.Eventually(p.t, func() error {
				if !p.past.refused.Load() {
					return errors.New("the server has tried no commit of its own")
				}
				return nil
			})
		case verb == "await":
			p.awaitTask(rest)
		default:
			p.call(verb, p.expand(rest))
		}
	}
}

var uuidVersion = regexp.MustCompile(`([0-9a-f]{8}-[0-9a-f]{4}-)[78]`)

func (p player) awaitTask(want string) {
	harness.Eventually(p.t, func() error {
		run, err := p.client.Workflow(p.IDs[0])
		if err == nil && !slices.ContainsFunc(run.Tasks, func(t harness.Task) bool { return t.ReferenceTaskName+" "+t.Status == want }) {
			err = fmt.Errorf("want the task %s, got %+v", want, run)
		}
		return err
	})
}

func (p player) expand(text string) string {
	var run harness.Workflow
	p.client.Must(http.MethodGet, "/workflow/"+p.IDs[0], nil, &run)
	first := append(run.Tasks, harness.Task{})[0]
	return strings.NewReplacer("{id}", run.WorkflowID, "{task}", first.TaskID, "{child}", first.SubWorkflowID).Replace(text)
}

func (p player) call(method, rest string) {
	request, want, _ := strings.Cut(rest, " => ")
	path, body, _ := strings.Cut(request, " ")
	harness.Eventually(p.t, func() error {
		var reply string
		if p.client.Must(method, path, body, &reply); strings.Contains(reply, want) {
			return nil
		}
		err := fmt.Errorf("%s: %s %s gave %q, which lacks %q", p.Name, method, path, reply, want)
		if method != http.MethodGet {
			p.t.Fatal(err)
		}
		return err
	})
}
