package decider

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

// cost completes a task, and returns how many attempts that read and wrote, and how many blobs it wrote.
func (p *player) cost(name string) [3]int {
	command := &Update{N: p.named(name).N, Result: &model.TaskResult{Status: model.TaskCompleted, OutputData: model.Object(`{"n":1}`)}}
	p.read = 0
	change := must(p.apply(command))
	return [3]int{p.read, len(change.Tasks), len(change.Blobs)}
}

func TestTheLastBranchCostsTheSameHoweverWideTheFork(t *testing.T) {
	lastBranch := func(width int) [3]int {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [{ref: fan, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskName: s, forkTaskInputs: "${workflow.input.all}"}},
  {ref: join, type: JOIN}, {ref: next}]}`)
		p.play("start {all: [" + strings.Repeat("1, ", width) + "1]}")
		for p.run.Busy() {
			p.play("continue")
		}
		for i := range width {
			p.cost(fmt.Sprint("_s_", i))
		}
		defer p.named("next")
		return p.cost(fmt.Sprint("_s_", width))
	}
	if narrow, wide := lastBranch(3), lastBranch(600); narrow != wide {
		t.Errorf("attempts read, attempts and blobs written: %v in a narrow fork, but %v in a wide one", narrow, wide)
	}
}

func TestALatePassCostsTheSameAsAnEarlyOne(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: loop, type: DO_WHILE, loopCondition: "$.loop.iteration < 1000 && $.lap.n > 0",
  loopOver: [{ref: lap, inputParameters: {pass: "${loop.output.iteration}", last: "${lap.output.n}"}}]}]}`)
	p.play("start")
	p.cost("lap__1")
	early := p.cost("lap__2")
	for pass := 3; pass < 200; pass++ {
		if late := p.cost(fmt.Sprint("lap__", pass)); late != early {
			t.Fatalf("attempts read, attempts and blobs written: %v in pass 2, but %v in pass %d", early, late, pass)
		}
	}
}

func TestBackoffSaturates(t *testing.T) {
	for _, logic := range []model.RetryLogic{model.RetryLinearBackoff, model.RetryExponentialBackoff} {
		def := &model.TaskDef{RetryLogic: logic, RetryDelaySeconds: 1 << 40, BackoffScaleFactor: 1 << 30}
		if got := retryDelay(def, 5000); got != 1<<31-1 {
			t.Errorf("%s waits %d seconds", logic, got)
		}
	}
}

func TestABatchCostsTheSameHoweverManyThereAre(t *testing.T) {
	firstBatch := func(items int) [3]int {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [{ref: each, type: FOR_EACH, inputParameters: {items: "${workflow.input.all}", maxConcurrency: 2},
  loopOver: [{ref: s, inputParameters: {item: "${each.output.loopItem}"}}]}]}`)
		p.play("start {all: [" + strings.Repeat("1, ", items) + "1]}")
		return p.cost("s__1")
	}
	if few, many := firstBatch(5), firstBatch(3000); few != many {
		t.Errorf("attempts read, attempts and blobs written: %v with few items, but %v with many", few, many)
	}
}

// itemCost is cost, with the items that it read, the items and tags that it wrote, and the header's size but for its digits.
func (p *player) itemCost(command Command) [6]int {
	p.read, p.itemsRead = 0, 0
	change := must(p.apply(command))
	header := regexp.MustCompile(`\d`).ReplaceAll(must(json.Marshal(change.After.RunDetail)), nil)
	return [6]int{p.read, len(change.Tasks), p.itemsRead, len(change.Items), len(change.Tags), len(header)}
}

func (p *player) completion(name string) Command {
	return &Update{N: p.named(name).N, Result: &model.TaskResult{Status: model.TaskCompleted}}
}

func TestAStepCostsTheSameHoweverManySkillsTheRunHolds(t *testing.T) {
	steps := func(count int) (costs [][6]int) {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [{ref: first}, {ref: fork, type: FORK_JOIN, forkTasks: [[{ref: a}, {ref: b}],
  [{ref: loop, type: DO_WHILE, inputParameters: {_items: [1]}, loopOver: [{ref: lap}]}]]}, {ref: join, type: JOIN, joinOn: [b, loop]}]}`)
		p.play("start")
		// One compiled skill stands in for those that never start here.
		skills := make([]*Skill, count)
		for i := range skills {
			skill := &model.Skill{ID: fmt.Sprint("s", i), Version: 1, Before: []string{"b", "lap"}[i%2], Tasks: oneTask("x", "{}")}
			if i < 10 {
				skills[i] = p.prepare(skill)[0]
			} else {
				skills[i] = &Skill{Skill: skill, plan: skills[0].plan}
			}
		}
		must(p.apply(&AddSkills{Skills: skills}))
		for _, name := range []string{"first", "a", "s0.x", "s2.x", "s1.x__1", "s3.x__1"} {
			costs = append(costs, p.itemCost(p.completion(name)))
		}
		return append(costs, p.itemCost(&AddSkills{Skills: p.prepare(&model.Skill{ID: "late", Version: 1, Before: "b", Tasks: oneTask("x", "{}")})}))
	}
	if few, many := steps(100), steps(10_000); !slices.Equal(few, many) {
		t.Errorf("attempts read and written, items read and written, tags, header bytes:\n%v with 100 skills, but\n%v with 10,000", few, many)
	}
}

func TestARunWithoutSkillsAsksForNoItem(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: a, retryCount: 0}, {ref: each, type: FOR_EACH, inputParameters: {items: [1]}, loopOver: [
  {ref: fork, type: FORK_JOIN, forkTasks: [[{ref: b}]]}, {ref: join, type: JOIN, joinOn: [b]}]}]}`)
	for _, command := range []string{"start", "fail a", "retry", "complete a", "complete b__1"} {
		p.play(command)
	}
	if p.run.Status != model.WorkflowCompleted || p.itemsRead != 0 {
		t.Errorf("the run is %s after %d reads of items", p.run.Status, p.itemsRead)
	}
}

// settled plays a command, and whatever that leaves on the agenda.
func (p *player) settled(command string) {
	for p.play(command); p.run.Busy(); {
		p.play("continue")
	}
}

// reads returns how many attempts and items a command read.
func (p *player) reads(command string) int {
	p.read = 0
	if log := p.play(command); strings.HasPrefix(log, "refused") {
		p.t.Fatalf("%s was %s", command, log)
	}
	return p.read
}

func wantSameReads(t *testing.T, reads func(size int) []int) {
	t.Helper()
	if few, many := reads(70), reads(210); !slices.Equal(few, many) {
		t.Errorf("reads: %v in a small run, but %v in a large one", few, many)
	}
}

func numbers(count int) string { return "[" + strings.Repeat("1, ", count-1) + "1]" }

func TestABatchFailsWithoutReadingTheOthers(t *testing.T) {
	wantSameReads(t, func(batches int) []int {
		p := started(t, `{ref: first}, {ref: each, type: FOR_EACH, inputParameters: {items: `+numbers(batches)+`}, loopOver: [
  {ref: fork, type: FORK_JOIN, forkTasks: [[{ref: a, retryCount: 0}], [{ref: b}]]}, {ref: join, type: JOIN, joinOn: [a, b]}]}`)
		p.play(`skills [{id: s, version: 1, before: b, tasks: [{ref: x}]}]`)
		p.settled("complete first")
		reads := []int{p.reads("fail a__1")}
		if p.named("s.x__1").Status != model.TaskCanceled || !p.named("s.x__2").Open() {
			t.Error("the failure should cancel the skill of its own batch, and no other")
		}
		p.settled("terminate")
		p.settled("retry")
		return append(reads, p.reads("fail a__2"))
	})
}

func TestABranchInAMemberEndsWithoutReadingTheOthers(t *testing.T) {
	wantSameReads(t, func(width int) []int {
		var branches, refs []string
		for i := range width {
			branches, refs = append(branches, fmt.Sprintf("[{ref: b%d}]", i)), append(refs, fmt.Sprint("b", i))
		}
		p := started(t, `{ref: dag, type: DAG, tasks: [{ref: choice, type: SWITCH, evaluatorType: value-param, expression: x, defaultCase: [
  {ref: fork, type: FORK_JOIN, forkTasks: [`+strings.Join(branches, ", ")+`]}, {ref: join, type: JOIN, joinOn: [`+strings.Join(refs, ", ")+`]}]}]}`)
		return []int{p.reads("complete b0")}
	})
}

func TestANamedPassIsFoundWithoutReadingTheOthers(t *testing.T) {
	wantSameReads(t, func(batches int) []int {
		p := started(t, `{ref: each, type: FOR_EACH, inputParameters: {items: `+numbers(batches)+`}, loopOver: [{ref: reply, type: WAIT}]}`)
		reads := []int{p.reads("event reply__5 {}"), p.reads("event reply__999 {}"), p.reads("event reply {}")}
		if p.named("reply__5").Open() || p.named("reply__1").Open() || !p.named("reply__2").Open() || len(p.run.EarlyResults) != 1 {
			t.Errorf("the events should end the passes 5 and 1, and one be held, not %d", len(p.run.EarlyResults))
		}
		return reads
	})
}

func TestAFarAnchorGetsItsVerdictWithoutReadingTheWayThere(t *testing.T) {
	wantSameReads(t, func(length int) []int {
		var tasks string
		for i := range length {
			tasks += fmt.Sprintf("{ref: t%d}, ", i)
		}
		p := started(t, tasks+"{ref: last}")
		p.selects = 0
		if log := p.play(`skills [{id: s, version: 1, before: last, tasks: [{ref: x}]}]`); log != "s v1 ADDED\n" {
			t.Errorf("got %q", log)
		}
		return []int{p.selects}
	})
}

func sequence(length int, options string) string {
	tasks := make([]string, length)
	for i := range tasks {
		tasks[i] = fmt.Sprintf("{ref: t%d, retryCount: 0%s}", i, options)
	}
	return strings.Join(tasks, ", ")
}

func TestReopeningReadsTheRunOnce(t *testing.T) {
	const decisions = 2 // the player decides everything twice
	for _, command := range []string{"retry", "restart"} {
		wantSameReads(t, func(length int) []int {
			p := started(t, sequence(length, ""))
			for i := range length - 1 {
				p.cost(fmt.Sprint("t", i))
			}
			p.play(fmt.Sprint("fail t", length-1))
			return []int{p.reads(command) - decisions*length}
		})
	}
}

func TestAnEndingReadsOnlyTheFailuresThatItNames(t *testing.T) {
	wantSameReads(t, func(more int) []int {
		length := maxListedFailures + more
		p := started(t, sequence(length, ", permissive: true"))
		for n := 1; n < length; n++ {
			must(p.apply(&Update{N: n, Result: &model.TaskResult{Status: model.TaskFailed}}))
		}
		reads := p.reads(fmt.Sprint("complete t", length-1))
		if p.run.Status != model.WorkflowFailed || p.run.Reason[maxReason:] != "… (cut at 8,000 characters)" {
			t.Errorf("the run is %s, with a reason of %d characters", p.run.Status, len(p.run.Reason))
		}
		return []int{reads}
	})
}

func TestResettingCallbacksGoesInSteps(t *testing.T) {
	const width, budget = 1000, 300
	p := started(t, `{ref: each, type: FOR_EACH, inputParameters: {items: `+numbers(width)+`}, loopOver: [{ref: s, startDelay: 60}]}`)
	p.settled("continue")
	p.widest, p.steps = 0, budget
	written := 0
	for rest := new(AttemptRange); rest != nil; {
		command := &ResetCallbacks{Among: *rest}
		written, rest = written+len(must(p.apply(command)).Tasks), command.Rest
	}
	if written != width || p.widest > budget {
		t.Errorf("%d attempts were reset, and %d read at once", written, p.widest)
	}
}

func TestRetiringASkillReadsOnlyItsOwnAttempts(t *testing.T) {
	wantSameReads(t, func(more int) []int {
		p := started(t, sequence(more+2, ""))
		p.play(`skills [{id: s, version: 1, optional: true, tasks: [{ref: x, retryCount: 0}]}]`)
		p.play("fail s.x")
		for i := range more + 1 {
			p.play(fmt.Sprint("complete t", i))
		}
		reads := p.reads(`skills [{id: s, version: 2, tasks: [{ref: x}]}]`)
		if p.named("s.x").Retired || !p.run.Skills.Retired {
			t.Error("the new version has not taken over")
		}
		return []int{reads}
	})
}

func TestCompletingARunReadsNoRetriedAttempt(t *testing.T) {
	for last, want := range map[string]model.WorkflowStatus{"complete": model.WorkflowCompleted, "fail": model.WorkflowFailed} {
		wantSameReads(t, func(more int) []int {
			p := started(t, `{ref: flaky, taskDefinition: {name: flaky, retryCount: 100000, retryDelaySeconds: 0}}, {ref: last, permissive: true, retryCount: 0}`)
			for range 1 + more {
				p.play("fail flaky")
			}
			p.play("complete flaky")
			p.play(last + " last")
			p.read = 0
			if cause, _ := New(p.run, p, Conditions{}).passedFailures(); p.run.Status != want || (cause != nil) != (last == "fail") {
				t.Errorf("the run is %s, for %+v", p.run.Status, cause)
			}
			return []int{p.read}
		})
	}
}
