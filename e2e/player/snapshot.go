package player

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

var (
	uuid = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

	// A snapshot leaves out the input of these, which is the server's own bookkeeping.
	operators = []string{"FORK", "JOIN", "EXCLUSIVE_JOIN", "SWITCH", "DECISION", "DO_WHILE", "SUB_WORKFLOW", "START_WORKFLOW"}
)

// view reads a workflow and keys its tasks by reference name; later attempts are ref#1, ref#2.
func (p *play) view(id string) (*jsonv.Object, error) {
	reply, err := p.ok(http.MethodGet, "/workflow/"+id+"?includeTasks=true", nil)
	if err != nil {
		return nil, err
	}
	workflow := object(reply)
	if workflow == nil {
		return nil, fmt.Errorf("want a workflow, got %s", brief(reply))
	}
	tasks, attempts := jsonv.NewObject(), map[string]int{}
	for _, task := range list(member(workflow, "tasks")) {
		ref := text(member(task, "referenceTaskName"))
		if attempts[ref] == 0 {
			tasks.Set(ref, task)
		} else {
			tasks.Set(fmt.Sprintf("%s#%d", ref, attempts[ref]), task)
		}
		attempts[ref]++
	}
	workflow.Set("tasks", tasks)
	return workflow, nil
}

func (p *play) snapshot(id string, step *jsonv.Object) (any, error) {
	return eventually(step, func() (any, error) {
		workflow, err := p.view(id)
		if err != nil {
			return nil, err
		}
		return nil, match(member(step, "expect"), mapped(essentials(workflow), p.stable), "$", true)
	})
}

func essentials(workflow *jsonv.Object) *jsonv.Object {
	tasks := jsonv.NewObject()
	for ref, task := range object(member(workflow, "tasks")).All() {
		tasks.Set(ref, taskEssentials(task))
	}
	kept := jsonv.NewObject("tasks", tasks)
	for _, key := range []string{"status", "output", "variables"} {
		if kept.Set(key, member(workflow, key)); blank(member(workflow, key)) {
			kept.Set(key, jsonv.NewObject())
		}
	}
	return kept
}

func taskEssentials(task any) *jsonv.Object {
	taskType := text(member(task, "taskType"))
	if response := object(member(member(task, "outputData"), "response")); taskType == "HTTP" && response != nil {
		response.Delete("headers")
	}
	keys := []string{"taskType", "status", "retryCount", "iteration", "outputData"}
	if !slices.Contains(operators, taskType) {
		keys = append(keys, "inputData")
	}
	kept := jsonv.NewObject()
	for _, key := range keys {
		if value := member(task, key); !blank(value) {
			kept.Set(key, value)
		}
	}
	return kept
}

// stable replaces what differs from play to play: addresses, the suffix, ids and clock readings.
func (p *play) stable(scalar any) any {
	switch value := scalar.(type) {
	case string:
		names := strings.NewReplacer(text(member(p.saved, "receiver")), "<receiver>", p.api, "<api>", p.suffix, "@@")
		return uuid.ReplaceAllString(names.Replace(value), "<id>")
	case jsonv.Number:
		if time.Since(time.UnixMilli(int64(value.Float64()))).Abs() < 24*time.Hour {
			return "<time>"
		}
	}
	return scalar
}
