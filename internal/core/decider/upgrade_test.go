package decider

import (
	"fmt"
	"strings"
	"testing"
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
