package decider

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

var rewrite = flag.Bool("rewrite", false, "write what happens into the files of testdata")

// A scenario is blocks with a blank line between them: a command, "----", and what it must lead to.
// Definitions and payloads are YAML, where "ref: a" stands for a task's name and reference name.
func TestGoldenScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			p := &player{memory: newMemory(t)}
			blocks := strings.Split(strings.TrimSpace(string(text)), "\n\n")
			for i, block := range blocks {
				if strings.HasPrefix(block, "#") {
					continue
				}
				command, _, _ := strings.Cut(block, "\n----")
				blocks[i] = strings.TrimSpace(command + "\n----\n" + p.play(command))
				if blocks[i] != block && !*rewrite {
					t.Fatalf("got\n%s\n\nwant\n%s", blocks[i], block)
				}
			}
			if *rewrite {
				if err := os.WriteFile(file, []byte(strings.Join(blocks, "\n\n")+"\n"), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

type player struct {
	*memory
	plan *plan.Plan
	// reports counts the reports of children, whose revisions must rise.
	reports int64
}

var (
	shortRef = regexp.MustCompile(`\bref: (\w+)`)
	anyID    = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

func (p *player) decode(text string, into any) {
	data, err := yaml.YAMLToJSON([]byte(shortRef.ReplaceAllString(text, "name: $1, taskReferenceName: $1")))
	if err == nil && strings.TrimSpace(text) != "" {
		err = wire.Decode(data, into)
	}
	if err != nil {
		p.t.Fatalf("%s: %v", text, err)
	}
}

func (p *player) object(text string) (object model.Object) {
	p.decode(text, &object)
	return object
}

func (p *player) play(command string) string {
	verb, rest, _ := strings.Cut(command, " ")
	name, argument, _ := strings.Cut(rest, " ")
	result := func(status model.TaskStatus, reason, output string) string {
		return p.do(&Update{N: p.named(name).N, Result: &model.TaskResult{Status: status, ReasonForIncompletion: reason, OutputData: p.object(output)}})
	}
	switch verb {
	case "taskdef":
		def := model.NewTaskDef()
		p.decode(rest, def)
		p.defs[def.Name] = def
	case "define":
		def := model.NewWorkflowDef()
		p.decode(rest, def)
		p.plan = must(p.compile(plan.Freeze(def, p)))
	case "budget":
		p.steps = must(strconv.Atoi(rest))
	case "claim":
		p.claim(name)
	case "start":
		const key = epoch << state.KeyCounterBits
		return p.do(&Begin{Key: key, ID: state.RunID(key, 0), Plan: p.plan, Request: &model.StartWorkflowRequest{Input: p.object(rest)}})
	case "complete":
		return result(model.TaskCompleted, "", argument)
	case "fail":
		return result(model.TaskFailed, argument, "")
	case "canceled":
		return result(model.TaskCanceled, argument, "")
	case "event":
		return p.do(&Complete{Name: name, Status: model.TaskCompleted, Output: p.object(argument), Token: name})
	case "signal":
		return p.signal(rest)
	case "child":
		return p.report(p.named(name), argument)
	case "obey":
		return p.do(&ApplyOrder{Order: &state.Order{Stamp: p.run.Stamp + 1, Retry: true}})
	case "upgrade":
		return p.upgrade(rest == "dry")
	case "restart":
		if rest == "latest" {
			return p.do(Restart{Latest: p.plan})
		}
		return p.do(Restart{})
	case "skip":
		return p.do(Skip{Ref: name, Request: &model.SkipTaskRequest{}})
	case "rerun":
		return p.do(Rerun{From: p.named(name).N, Request: &model.RerunRequest{}})
	case "after":
		return p.wait(must(time.ParseDuration(rest)).Milliseconds())
	case "set":
		return p.do(&SetVariables{Variables: p.object(rest)})
	case "cancel":
		return p.do(Cancel{GraceSeconds: must(strconv.ParseInt(rest, 10, 64))})
	case "compensate":
		return p.do(Compensate{Skip: strings.Fields(rest)})
	case "abandon":
		return result(model.TaskCanceled, "", "")
	case "postpone":
		return result(model.TaskInProgress, "", "")
	case "keys":
		return p.keys()
	case "variables":
		return string(p.run.Variables.Data)
	case "output":
		return string(render.NewWriter(New(p.run, p, Conditions{}), p.run).Output(p.named(name)))
	default:
		if log, known := p.playSkills(verb, name, rest); known {
			return log
		}
		plain := map[string]Command{
			"pause": Pause{}, "resume": Resume{}, "retry": Retry{}, "continue": Continue{}, "terminate": Terminate{Reason: rest},
		}
		if plain[verb] == nil {
			p.t.Fatalf("unknown command %q", verb)
		}
		return p.do(plain[verb])
	}
	return ""
}

// report takes a status and, optionally, the child's generation and the stamp that it has obeyed.
func (p *player) report(t *state.Task, argument string) string {
	p.reports++
	report := &state.Report{To: t.Address(), LaunchID: t.Child.ID, ID: t.Child.ID, Key: 1, Name: "child", Version: 1, Revision: p.reports}
	_, _ = fmt.Sscanf(argument, "%s generation=%d stamp=%d", &report.Status, &report.Generation, &report.Stamp)
	return p.do(&ApplyReport{Report: report})
}

func (p *player) wait(millis int64) (log string) {
	end := p.now + millis
	for n, due := p.nextDue(); due != 0 && due <= end; n, due = p.nextDue() {
		p.now = due
		log += fmt.Sprintf("at %s:\n%s", time.Duration(due-epoch)*time.Millisecond, p.do(Check{N: n}))
	}
	p.now = end
	return log
}

func (p *player) do(command Command) string {
	before := p.run
	change, err := p.apply(command)
	if err != nil {
		return "refused: " + anyID.ReplaceAllString(err.Error(), "<id>")
	}
	if change.After == nil {
		return "no change\n"
	}
	var log strings.Builder
	for _, write := range change.Tasks {
		log.WriteString(p.describe(write))
	}
	for _, envelope := range change.Sent {
		log.WriteString(describeMessage(must(envelope.Open())))
	}
	if run := p.run; before == nil || before.Status != run.Status {
		log.WriteString(strings.TrimSpace(fmt.Sprintf("run %s %s %s", run.Status, run.Output.Data, run.Reason)) + "\n")
	}
	if undo := p.run.Undo; undo.Status != model.Value(before).Undo.Status {
		log.WriteString("compensation " + cmp.Or(string(undo.Status), "none") + "\n")
	}
	if p.run.Busy() {
		log.WriteString("more to do\n")
	}
	return anyID.ReplaceAllString(log.String(), "<id>")
}

func (p *player) describe(write state.TaskWrite) string {
	t := write.After
	if t == nil {
		return write.Before.Name() + " deleted\n"
	}
	if old := write.Before; old != nil && old.Status == t.Status && old.Delayed == t.Delayed && old.Resets == t.Resets {
		return ""
	}
	line := t.Name()
	if t.RetryCount > 0 {
		line += "#" + strconv.Itoa(t.RetryCount)
	}
	line += " " + string(t.Status)
	if t.Status == model.TaskScheduled && !t.Input.Empty() && write.Work != nil {
		line += " " + string(t.Input.Data)
	}
	if t.Delayed {
		line += fmt.Sprintf(" for %s", time.Duration(t.ReadyAt-p.now)*time.Millisecond)
	}
	if !t.Open() && t.Reason != "" {
		line += ": " + t.Reason
	}
	return line + "\n"
}

func describeMessage(message *state.Message) string {
	switch {
	case message.Launch != nil:
		return fmt.Sprintf("launch %s %.40s\n", message.Launch.Relation, message.Launch.Request)
	case message.Order != nil && message.Order.Retry:
		return fmt.Sprintf("order %d: retry\n", message.Order.Stamp)
	case message.Order != nil:
		return fmt.Sprintf("order %d: stop: %s\n", message.Order.Stamp, message.Order.Reason)
	case message.Event != nil:
		return fmt.Sprintf("event %s after %d\n", message.Event.Name, message.Event.After)
	case message.EarlyOutcome != nil:
		return fmt.Sprintf("settle %s: %s%s\n", message.EarlyOutcome.Token, message.EarlyOutcome.TaskID, message.EarlyOutcome.Reason)
	}
	return "report\n"
}
