package decider

import (
	"os"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// forgetAssignments leaves a run as a version that numbered no assignment stored it.
func (p *player) forgetAssignments() {
	p.run.LastAssignment = 0
	for _, t := range p.tasks {
		t.Assignment = 0
	}
	for key := range p.items {
		if key.kind == state.AssignmentItems {
			delete(p.items, key)
		}
	}
}

func TestTheLoopExampleGivesTheSameProductEachTime(t *testing.T) {
	for _, numbered := range []bool{true, false} {
		p, def := &player{memory: newMemory(t)}, model.NewWorkflowDef()
		must(0, wire.Decode(must(os.ReadFile("../../../examples/loop.json")), def))
		p.plan = must(p.compile(plan.Freeze(def, p)))
		for _, command := range []string{"start", "restart", "rerun count", "rerun multiply__3", "rerun keep__4", "upgrade"} {
			if p.play(command); string(p.run.Output.Data) != `{"factorial":120}` {
				t.Errorf("%s gave %s", command, p.run.Output.Data)
			}
			if !numbered {
				p.forgetAssignments()
			}
		}
	}
}

func TestAnUnnumberedValueFromOutsideStays(t *testing.T) {
	p := started(t, `{ref: a}, {ref: mark, type: SET_VARIABLE, inputParameters: {own: task, shared: task}}, {ref: b}`)
	p.play("complete a")
	p.play("set {shared: outside}")
	p.play("complete b")
	p.forgetAssignments()
	if p.play("restart"); string(p.run.Variables.Data) != `{"shared":"outside"}` {
		t.Errorf("the variables are %s", p.run.Variables.Data)
	}
}
