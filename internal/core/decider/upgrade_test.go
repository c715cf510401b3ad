package decider

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
)

// upgrade moves the run to the last definition.
func (p *player) upgrade(dryRun bool) string {
	command := &Upgrade{To: p.plan, DryRun: dryRun}
	log := p.do(command)
	if strings.HasPrefix(log, "refused") {
		return log
	}
	return fmt.Sprintf("from %d to %d, passed %v\n%s", command.Result.From, command.Result.To, command.Result.Passed, log)
}

func TestAnUpgradeCostsTheSameHoweverLargeTheRun(t *testing.T) {
	const definition = `define {name: w, version: %d, tasks: [{ref: each, type: FOR_EACH,
  inputParameters: {items: "${workflow.input.all}", maxConcurrency: 1000}, loopOver: [{ref: s}%s]}]}`
	cost := func(items int) [2]int {
		p := &player{memory: newMemory(t)}
		p.play(fmt.Sprintf(definition, 1, ""))
		p.play("start {all: [" + strings.Repeat("1, ", items) + "1]}")
		for p.run.Busy() {
			p.play("continue")
		}
		p.play(fmt.Sprintf(definition, 2, ", {ref: more}"))
		p.read = 0
		change := must(p.apply(&Upgrade{To: p.plan}))
		return [2]int{p.read, len(change.Tasks)}
	}
	if small, large := cost(300), cost(900); small != large || large[1] != 1 {
		t.Errorf("attempts read and written: %v in a small run, but %v in a large one", small, large)
	}
}

func TestAnUpgradeMasksItsNewKeysInEveryAttempt(t *testing.T) {
	const definition = `define {name: w, version: %d, maskedFields: [%s], tasks: [{ref: each, type: FOR_EACH,
  inputParameters: {items: "${workflow.input.all}"}, loopOver: [{ref: s, retryCount: 0}]}]}`
	for _, last := range []string{"complete s__2", "pause", "fail s__2"} {
		p := &player{memory: newMemory(t)}
		p.play(fmt.Sprintf(definition, 1, ""))
		p.play("start {all: [" + strings.Repeat("1, ", 30) + "1]}")
		p.play("complete s__1")
		p.play(last)
		p.play(fmt.Sprintf(definition, 2, "pin"))
		p.steps = 8
		for p.play("upgrade"); p.run.Busy(); {
			p.play("continue")
		}
		for _, attempt := range p.tasks {
			if len(attempt.Masked) != 1 {
				t.Errorf("after %q, %s masks %v", last, attempt.Name(), attempt.Masked)
			}
		}
	}
}

func TestAfterAnUpgradeOnlyEarlierAttemptsGetTheSecretsThatTheNewVersionDrops(t *testing.T) {
	const definition = `define {name: w, version: %d, tasks: [{ref: fork, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskName: s, forkTaskInputs: [{key: "%s"}]}},
  {ref: join, type: JOIN}, {ref: next}]}`
	p := &player{memory: newMemory(t)}
	p.play(fmt.Sprintf(definition, 1, "${workflow.secrets.old}"))
	p.play("start")
	p.play(fmt.Sprintf(definition, 2, "${workflow.secrets.new}"))
	p.play("upgrade")
	p.play("complete _s_0")
	for name, want := range map[string]string{"_s_0": "[old]", "next": "[new]"} {
		if got := fmt.Sprint(sortedSet(graph.Grants(New(p.run, p, Conditions{}), p.run, p.named(name)))); got != want {
			t.Errorf("%s may read %s, not %s", name, got, want)
		}
	}
}
