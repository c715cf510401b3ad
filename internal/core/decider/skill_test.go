package decider

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// playSkills plays the golden commands about skills.
func (p *player) playSkills(verb, name, rest string) (log string, known bool) {
	_, argument, _ := strings.Cut(rest, " ")
	switch verb {
	case "skills":
		return p.give(state.Sender{}, rest), true
	case "rollout":
		return p.give(state.Sender{Rollout: name}, argument), true
	case "withdraw":
		return p.do(&WithdrawSkill{Rollout: name, ID: argument}), true
	case "list":
		for _, skill := range p.heldSkills() {
			log += fmt.Sprintf("%s v%d %s\n", skill.ID, skill.Version, skill.Shown(p.run.Status))
		}
		return log, true
	case "key": // it ends in the number of the first attempt that had it
		decision := New(p.run, p, Conditions{})
		key := text(jsonv.Raw(render.NewWriter(decision, p.run).Task(nil, p.named(name))), "idempotencyKey")
		return key[len("00000000-0000-0000-0000-0000000000"):], true
	}
	return "", false
}

func (p *player) prepare(skills ...*model.Skill) (prepared []*Skill) {
	for _, skill := range skills {
		if violations := validate.Skill(skill, validate.Options{}); violations != nil {
			prepared = append(prepared, &Skill{Skill: skill, Invalid: violations.Error()})
		} else {
			prepared = append(prepared, must(PrepareSkill(skill, p, plan.Compile)))
		}
	}
	return prepared
}

func (p *player) give(sender state.Sender, list string) (log string) {
	var skills []*model.Skill
	p.decode(list, &skills)
	command := &AddSkills{Skills: p.prepare(skills...), Sender: sender}
	effects := p.do(command)
	for _, answer := range command.Answers {
		log += strings.TrimSpace(fmt.Sprintf("%s v%d %s %s", answer.ID, answer.Version, answer.Verdict, answer.Reason)) + "\n"
	}
	return log + effects
}

// heldSkills lists the stored skills by first arrival.
func (p *player) heldSkills() []*state.Skill {
	return slices.SortedFunc(slices.Values(New(p.run, p, Conditions{}).skills.find(state.RunItemSelect{})), func(a, b *state.Skill) int {
		return cmp.Compare(a.Arrival, b.Arrival)
	})
}

func oneTask(name string, input string) []*model.WorkflowTask {
	return []*model.WorkflowTask{{Name: name, TaskReferenceName: name, Type: model.TypeSimple, InputParameters: model.Object(input)}}
}

func randomMessages(dice *rand.Rand) (messages []*model.Skill, highest map[string]*model.Skill) {
	highest = map[string]*model.Skill{}
	for _, id := range []string{"risk", "coupon", "stock", "gift"} {
		for version := 1; version <= 4; version++ {
			skill := &model.Skill{ID: id, Version: version, Remove: dice.IntN(4) == 0}
			if !skill.Remove {
				skill.Order, skill.Tasks = dice.IntN(3), oneTask("work", fmt.Sprintf(`{"version":%d}`, version))
				*[]*string{&skill.Before, &skill.After}[dice.IntN(2)] = []string{"pay", "lap", "ship"}[dice.IntN(3)]
			}
			if dice.IntN(3) > 0 {
				messages, highest[id] = append(messages, skill), skill
			}
		}
	}
	return messages, highest
}

func TestAnyOrderRepetitionAndBatchingEndInTheSameSkills(t *testing.T) {
	for seed := range uint64(60) {
		dice := rand.New(rand.NewPCG(seed, 0))
		messages, highest := randomMessages(dice)
		for range messages {
			messages = append(messages, messages[dice.IntN(len(messages))])
		}
		dice.Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [{ref: create}, {ref: pay}, {ref: loop, type: DO_WHILE, inputParameters: {_items: [1]}, loopOver: [{ref: lap}]}, {ref: ship}]}`)
		p.play("start")
		for len(messages) > 0 {
			size := 1 + dice.IntN(len(messages))
			must(p.apply(&AddSkills{Skills: p.prepare(messages[:size]...)}))
			messages = messages[size:]
		}
		got, want := map[string]string{}, map[string]string{}
		for id, skill := range highest {
			want[id] = fmt.Sprintf("v%d REMOVED", skill.Version)
			if !skill.Remove {
				want[id] = fmt.Sprintf(`ran {"version":%d} at %s%s, v%[1]d COMPLETED`, skill.Version, skill.Before, skill.After)
			}
		}
		for len(p.work) > 0 {
			task := p.tasks[slices.Min(slices.Collect(maps.Keys(p.work)))]
			if skill := p.tasks[task.InSkill]; skill != nil {
				got[skill.Ref] += fmt.Sprintf("ran %s at %s, ", task.Input.Data, skill.Skill.Anchor.Ref())
			}
			p.cost(task.Name())
		}
		for _, skill := range p.heldSkills() {
			got[skill.ID] += fmt.Sprintf("v%d %s", skill.Version, skill.State)
		}
		if p.run.Status != model.WorkflowCompleted || !maps.Equal(got, want) {
			t.Fatalf("seed %d: the run is %s with\n%v, want\n%v", seed, p.run.Status, got, want)
		}
	}
}

func TestOnlyARolloutsSkillHappensWhenItFails(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: a}]}`)
	p.play("start")
	p.play(`skills [{id: mine, version: 1, optional: true, tasks: [{ref: x, retryCount: 0}]}]`)
	p.play(`rollout spring [{id: theirs, version: 1, optional: true, tasks: [{ref: x, retryCount: 0}]}]`)
	decision := New(p.run, p, Conditions{Now: p.now})
	for _, name := range []string{"mine.x", "theirs.x"} {
		must(0, decision.Apply(&Update{N: p.named(name).N, Result: &model.TaskResult{Status: model.TaskFailed}}))
	}
	var got []string
	must(0, decision.Observe(func(_ graph.Source, h Transition) {
		got = append(got, fmt.Sprint(h.Kind, " ", h.Task.Name(), " ", h.Task.Skill.Rollout))
	}))
	if want := []string{"skillFailed theirs spring"}; !slices.Equal(got, want) {
		t.Errorf("got the happenings %q, want %q", got, want)
	}
}

func TestADryRunAnswersAndChangesNothing(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: a}]}`)
	p.play("start")
	command := &AddSkills{DryRun: true, Skills: p.prepare(&model.Skill{ID: "s", Version: 1, Tasks: oneTask("x", "{}")})}
	if got := p.do(command); got != "no change\n" || command.Answers[0].Verdict != model.SkillAdded {
		t.Errorf("got %q and %+v", got, command.Answers)
	}
}
