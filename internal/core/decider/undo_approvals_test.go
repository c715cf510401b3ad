package decider

import (
	"fmt"
	"testing"
)

func TestOnlyAnAdminGoesAroundAnApprovalInAnUndoing(t *testing.T) {
	const (
		definition = `define {name: w, version: %d, tasks: [{ref: charge, compensate: %s}, {ref: ship}]}`
		approved   = `{ref: refund, type: SUB_WORKFLOW, subWorkflowParam: {name: r, workflowDefinition: {name: r, tasks: [{ref: ok, type: HUMAN, inputParameters: {assignees: [finance]}}]}}}`
	)
	for name, c := range map[string]struct {
		next    string
		command func(*player) Command
		allowed bool
	}{
		"skip":               {approved, func(*player) Command { return Compensate{Skip: []string{"refund"}} }, false},
		"skip by its task":   {approved, func(*player) Command { return Compensate{Skip: []string{"charge"}} }, false},
		"compensate":         {approved, func(*player) Command { return Compensate{} }, true},
		"upgrade away":       {"{ref: refund}", func(p *player) Command { return &Upgrade{To: p.plan} }, false},
		"upgrade that keeps": {approved, func(p *player) Command { return &Upgrade{To: p.plan} }, true},
		"restart without":    {"{ref: refund}", func(p *player) Command { return Restart{Latest: p.plan} }, false},
		"restart with":       {approved, func(p *player) Command { return Restart{Latest: p.plan} }, true},
	} {
		t.Run(name, func(t *testing.T) {
			p := &player{memory: newMemory(t)}
			p.play(fmt.Sprintf(definition, 1, approved))
			p.play("start")
			p.play("complete charge")
			p.play(fmt.Sprintf(definition, 2, c.next))
			if _, upgrades := c.command(p).(*Upgrade); !upgrades {
				p.play("complete ship")
			}
			p.needsAdmin(name, c.command(p), !c.allowed)
		})
	}
}

func TestOnlyAnAdminSkipsTheUndoingOfAChildThatAsksForAnApproval(t *testing.T) {
	const approval = `{ref: ok, type: HUMAN, inputParameters: {assignees: [finance]}}`
	for tasks, allowed := range map[string]bool{
		`{ref: a, compensate: ` + inlineChild("refund", approval) + `}`:                    false,
		inlineChild("deeper", `{ref: a, compensate: `+inlineChild("refund", approval)+`}`): false,
		approval + `, {ref: a, compensate: {ref: refund}}`:                                 true,
	} {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [` + inlineChild("sub", tasks) + `, {ref: ship}]}`)
		p.play("start")
		p.reportUndoable("sub")
		p.play("terminate")
		p.needsAdmin(tasks, Compensate{Skip: []string{"sub"}}, !allowed)
	}
}
