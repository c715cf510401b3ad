package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// comparison adds a problem for each way in which a run is not as expected.
type comparison struct {
	*player
	exact bool
}

func (p *player) check(ctx context.Context, at string, want *Expectation) error {
	run, err := p.api.Workflow(ctx, p.id)
	if err != nil {
		return err
	}
	c := comparison{p, want.Exact}
	c.status(at+".status", string(want.Status), string(run.Status), run.ReasonForIncompletion)
	c.reason(at+".reason", want.Reason, run.ReasonForIncompletion)
	c.status(at+".compensation", string(want.Compensation), string(run.Compensation), "")
	c.object(at+".input", want.Input, run.Input)
	c.object(at+".output", want.Output, run.Output)
	c.object(at+".variables", want.Variables, run.Variables)
	if took := cmp.Or(run.EndTime, p.clock.Now()) - run.StartTime; want.Takes != "" && took/1000 != want.Takes.millis()/1000 {
		c.differs(at+".takes", string(want.Takes), spell(took))
	}
	if path := pathOf(run); want.Path != nil && !follows(path, want.Path) {
		c.differs(at+".path", strings.Join(want.Path, ", "), strings.Join(path, ", "))
	}
	if len(want.Tasks) == 0 {
		return nil
	}
	all, err := p.tasks(ctx, state.Select{})
	for _, name := range slices.Sorted(maps.Keys(want.Tasks)) {
		attempts := slices.DeleteFunc(slices.Clone(all), func(t *state.Task) bool { return !isNamed(t, name) })
		err = cmp.Or(err, c.task(ctx, at+".tasks."+name, name, want.Tasks[name], attempts))
	}
	return err
}

func (c comparison) task(ctx context.Context, at, name string, want *TaskExpectation, attempts []*state.Task) error {
	switch count := len(attempts); {
	case count == 0 && c.outline.kindsOf(name) == nil && !c.isMockedOrAdded(name):
		c.problems = append(c.problems, c.problem(at, "%s", c.outline.noSuchTask(name)))
		return nil
	case want.Attempts != nil && *want.Attempts != count:
		c.differs(at+".attempts", fmt.Sprint(*want.Attempts), fmt.Sprint(count))
	case want.Inputs != nil && len(want.Inputs) != count:
		c.differs(at+".inputs", fmt.Sprint(len(want.Inputs), " attempts"), fmt.Sprint(count))
	case count == 0 && (want.Attempts == nil && want.Inputs == nil || want.Status != "" || want.Reason != "" || want.Input != nil || want.Output != nil):
		c.problems = append(c.problems, c.problem(at, "the task has not run"))
	}
	for i, attempt := range attempts {
		isLast := i == len(attempts)-1
		if !isLast && i >= len(want.Inputs) {
			continue
		}
		got, err := c.api.Task(ctx, attempt.ID())
		if err != nil {
			return err
		}
		if i < len(want.Inputs) {
			c.object(fmt.Sprintf("%s.inputs[%d]", at, i), want.Inputs[i], got.InputData)
		}
		if isLast {
			c.status(at+".status", string(want.Status), string(got.Status), got.ReasonForIncompletion)
			c.reason(at+".reason", want.Reason, got.ReasonForIncompletion)
			c.object(at+".input", want.Input, got.InputData)
			c.object(at+".output", want.Output, got.OutputData)
		}
	}
	return nil
}

// isMockedOrAdded vouches for a name that no definition has, such as a tool's. The mock's own name is checked elsewhere.
func (c comparison) isMockedOrAdded(name string) bool {
	return c.scripts[1][name] != nil || slices.ContainsFunc(c.test.Steps, func(s *Step) bool {
		return s.Skill != nil && outlineOf([]*model.WorkflowDef{{Tasks: s.Skill.Tasks}}).kindsOf(name) != nil
	})
}

func (c comparison) differs(at, want, got string) {
	c.problems = append(c.problems, c.problem(at, "\nwant %s\n got %s", want, got))
}

func (c comparison) status(at, want, got, reason string) {
	if want != "" && want != got {
		c.differs(at, want, strings.TrimSuffix(cmp.Or(got, "none")+": "+reason, ": "))
	}
}

func (c comparison) reason(at, want, got string) {
	if !strings.Contains(got, want) {
		c.differs(at, "a text with "+show(want), show(got))
	}
}

func (c comparison) object(at string, want, got model.Object) {
	if want != nil {
		c.value(at, jsonv.OpenAll(jsonv.NewDoc(want)), jsonv.OpenAll(jsonv.NewDoc(got)))
	}
}

func (c comparison) value(at string, want, got any) {
	wantObject, _ := want.(*jsonv.Object)
	gotObject, _ := got.(*jsonv.Object)
	wantList, wantsList := want.([]any)
	gotList, isList := got.([]any)
	switch {
	case wantObject != nil && gotObject != nil && wantObject.Len() > 0: // {} would match any
		c.members(at, wantObject, gotObject)
	case wantsList && isList && len(wantList) == len(gotList):
		for i := range wantList {
			c.value(fmt.Sprintf("%s[%d]", at, i), wantList[i], gotList[i])
		}
	case !sameNumber(want, got) && string(jsonv.Encode(want)) != string(jsonv.Encode(got)):
		c.differs(at, show(want), show(got))
	}
}

func (c comparison) members(at string, want, got *jsonv.Object) {
	for key, wanted := range want.All() {
		if member, has := got.Get(key); has || wanted == nil {
			c.value(at+"."+key, wanted, member)
		} else {
			c.differs(at+"."+key, show(wanted), "no such key"+cmp.Or(suggest(key, got.Keys()), " in "+show(got)))
		}
	}
	for key, member := range got.All() {
		if _, wanted := want.Get(key); c.exact && !wanted {
			c.differs(at+"."+key, "no such key", show(member))
		}
	}
}

func sameNumber(want, got any) bool {
	a, _ := want.(jsonv.Number)
	b, _ := got.(jsonv.Number)
	x, okX := new(big.Rat).SetString(string(a))
	y, okY := new(big.Rat).SetString(string(b))
	return okX && okY && x.Cmp(y) == 0
}

func show(value any) string {
	const longest = 400
	text := string(jsonv.Encode(value))
	if clipped := fmt.Sprintf("%.*s", longest, text); clipped != text {
		return clipped + "…"
	}
	return text
}

// spell writes a length of time as a test file does.
func spell(millis int64) string {
	const day = 24 * 60 * 60 * 1000
	text := (time.Duration(millis%day) * time.Millisecond).String()
	text = strings.Replace(strings.Replace(text, "m0s", "m", 1), "h0m", "h", 1)
	if millis < day {
		return text
	}
	return strings.Replace(fmt.Sprint(millis/day, "d", text), "d0s", "d", 1)
}

func pathOf(run *model.Workflow) (path []string) {
	for _, t := range run.Tasks {
		if t.RetriedTaskID == "" {
			path = append(path, t.ReferenceTaskName)
		}
	}
	return path
}

// anyTasks in a path stands for any number of tasks.
const anyTasks = "..."

// follows reports whether a path is the wanted one. A name there may leave out its pass.
func follows(path, want []string) bool {
	refs := slice.Map(path, decider.RefsOf)
	matched := make([]bool, len(path)+1) // whether the names so far can stand for the first i tasks
	matched[0] = true
	for _, name := range want {
		next := make([]bool, len(path)+1)
		for i := range next {
			if name == anyTasks {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && matched[i-1] && slices.Contains(refs[i-1], name)
			}
		}
		matched = next
	}
	return matched[len(path)]
}
