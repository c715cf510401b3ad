package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// edition names one version of one workflow.
type edition struct {
	name    string
	version int
}

// editionMark starts the name of an input that only one version gives its worker tasks.
const editionMark = "edition_"

func upgraders(p profile) int {
	if p.upgrades {
		return 1
	}
	return 0
}

// upgradeRuns is the actor that moves runs to edits of their definitions, back again, and to versions that have nothing in common.
func (w *world) upgradeRuns() {
	w.sleep(w.between(20, 400))
	candidates := w.oracle.runs
	if w.chance(0.6) { // just as a run changes, to meet states that last for only one step
		w.wait(context.Background(), w.runChanged, w.now+300)
		candidates = w.oracle.lastChanged
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(r *run) bool {
		closed := r.Status == model.WorkflowCompleted || r.Status == model.WorkflowTerminated
		return r.erased || closed || w.library.editions[edition{r.Name, r.Version}] == nil
	})
	if len(candidates) == 0 || w.recovering {
		return
	}
	r := oneOf(w.random, candidates...)
	at := slices.IndexFunc(w.library.workflows, func(s *workflow) bool { return s.name == r.Name })
	if at < 0 {
		return
	}
	var version int
	switch way := w.IntN(8); way {
	case 0:
		version = w.between(1, w.library.workflows[at].versions)
	case 1, 2:
		version = oneOf(w.random, r.history...).Version
	default:
		version = w.publishEdit(w.library.workflows[at], r.Version)
	}
	if w.chance(0.3) {
		w.upgrade(r, version, true)
	}
	if w.chance(0.9) && w.upgrade(r, version, false) && !r.open() && !w.recovering {
		w.operator.send(r, oneOf(w.random, retry, retry, retryDeepest, rerun))
	}
}

// upgrade reports whether the run has moved.
func (w *world) upgrade(r *run, version int, dryRun bool) bool {
	if !dryRun {
		r.upgrades.asked = append(r.upgrades.asked, version)
	}
	var result *model.Upgrade
	since := len(r.history) - 1
	err := w.call(fmt.Sprintf("upgrade %s to %d (dry run: %t)", r.label, version, dryRun), func(ctx context.Context, e *engine.Engine) (err error) {
		result, err = e.Upgrade(ctx, r.ID, &model.UpgradeRequest{Version: &version, DryRun: dryRun})
		return err
	})
	if err != nil && strings.Contains(err.Error(), "cannot upgrade") {
		w.tally["upgrade refused"]++
	}
	if err != nil || dryRun || result.From == result.To {
		return false
	}
	if !r.erased && r.Upgrades.Count == r.history[since].Upgrades.Count {
		w.fail(acknowledged, "the engine agreed to upgrade %s, which shows no sign of it\n%s", r.label, w.oracle.describeRun(r))
	}
	w.tally["upgrade"]++
	w.tally["upgrade past a new task"] += len(result.Passed)
	return true
}

// publishEdit registers a few random changes to a version as the next one. Where they make no valid definition, that stays unknown.
func (w *world) publishEdit(s *workflow, from int) int {
	var def object
	must(0, json.Unmarshal(w.library.editions[edition{s.name, from}], &def))
	s.versions++
	version := s.versions
	def["version"] = version
	for i := range w.between(1, 4) {
		lists := listsIn(def, "tasks", "")
		(&editor{w.library, def, fmt.Sprintf("v%de%d", version, i)}).edit(oneOf(w.random, lists...))
	}
	for _, list := range listsIn(def, "tasks", "") {
		markEdition(list.tasks, version)
	}
	w.library.editions[edition{s.name, version}] = encode(def)
	w.logf("definition %s", w.library.editions[edition{s.name, version}])
	_ = w.call("save an edit", func(ctx context.Context, _ *engine.Engine) error {
		return w.current.node.catalog.SaveWorkflow(ctx, decode(def, model.NewWorkflowDef()), true)
	})
	return version
}

func markEdition(tasks []any, version int) {
	for _, task := range tasks {
		if task := task.(object); task["type"] == model.TypeSimple {
			input := task["inputParameters"].(object)
			for key := range input {
				if strings.HasPrefix(key, editionMark) {
					delete(input, key)
				}
			}
			input[fmt.Sprint(editionMark, version)] = true
		}
	}
}

// taskList is a list of tasks in a decoded definition.
type taskList struct {
	tasks []any
	// operator is the type of the task that holds it.
	operator string
	set      func([]any)
}

// listsIn returns the list under a key, and all those inside its tasks.
func listsIn(holder object, key, operator string) []taskList {
	tasks, _ := holder[key].([]any)
	return withInner(taskList{tasks, operator, func(tasks []any) { holder[key] = tasks }})
}

func withInner(list taskList) (lists []taskList) {
	if len(list.tasks) == 0 { // a DECISION takes its default in place of an empty case, so one stays empty
		return nil
	}
	lists = []taskList{list}
	for _, task := range list.tasks {
		task := task.(object)
		operator := task["type"].(string)
		for _, key := range []string{"tasks", "loopOver", "defaultCase"} {
			lists = append(lists, listsIn(task, key, operator)...)
		}
		if cases, has := task["decisionCases"].(object); has {
			for _, value := range picks {
				lists = append(lists, listsIn(cases, value, operator)...)
			}
		}
		branches, _ := task["forkTasks"].([]any)
		for i, branch := range branches {
			lists = append(lists, withInner(taskList{branch.([]any), operator, func(tasks []any) { branches[i] = tasks }})...)
		}
	}
	return lists
}

// editor makes one change to a definition. prefix starts the refs that it adds.
type editor struct {
	*library
	def    object
	prefix string
}

func (e *editor) edit(list taskList) {
	at := e.IntN(len(list.tasks))
	task := list.tasks[at].(object)
	switch way := e.IntN(10); {
	case way < 5 && list.operator == model.TypeDAG:
		member := e.newTasks(func(a *generator) []object { return a.worker(spot{1, 1}) })[0].(object)
		if e.chance(0.5) {
			member["dependsOn"] = []any{refOf(task)}
		} else {
			needs, _ := task["dependsOn"].([]any)
			task["dependsOn"] = append(needs, refOf(member))
		}
		list.set(slices.Insert(list.tasks, e.between(0, len(list.tasks)), any(member)))
	case way < 5 && (task["type"] != model.TypeForkJoin || way < 3):
		if at = e.between(0, len(list.tasks)); at == len(list.tasks) || !isJoin(list.tasks[at].(object)) {
			list.set(slices.Insert(list.tasks, at, e.newTasks(func(a *generator) []object { return a.list(maxNesting-1, 1, 1) })...))
		}
	case task["type"] == model.TypeForkJoin:
		branch, join := e.newTasks(func(a *generator) []object { return a.worker(spot{1, 1}) }), list.tasks[at+1].(object)
		task["forkTasks"], join["joinOn"] = append(task["forkTasks"].([]any), branch), append(join["joinOn"].([]any), refOf(branch[0].(object)))
	case !isPlain(task):
	case way < 7:
		if len(list.tasks) > 1 && !e.isNamed(refOf(task)) {
			list.set(slices.Delete(list.tasks, at, at+1))
		}
	case way < 8:
		if at > 0 && isPlain(list.tasks[at-1].(object)) {
			list.tasks[at-1], list.tasks[at] = task, list.tasks[at-1]
		}
	default:
		task["optional"], task["permissive"], task["retryCount"] = e.chance(0.3), e.chance(0.2), e.between(0, 2)
	}
}

func isJoin(task object) bool {
	return task["type"] == model.TypeJoin || task["type"] == model.TypeExclusiveJoin
}

func isPlain(task object) bool {
	return slices.Contains([]any{model.TypeSimple, model.TypeDynamic, model.TypeHTTP, model.TypeWait, model.TypeSubWorkflow}, task["type"])
}

// isNamed reports whether anything but a task itself has its ref.
func (e *editor) isNamed(ref string) bool {
	text := encode(e.def)
	return bytes.Count(text, []byte(`"`+ref+`"`)) > 1 || bytes.Contains(text, []byte("{"+ref+"."))
}

var generatedRef = regexp.MustCompile(`([^a-zA-Z])(t\d)`)

// newTasks returns what a fresh generator writes, under refs of its own.
func (e *editor) newTasks(write func(*generator) []object) (tasks []any) {
	written := encode(write(&generator{library: e.library, budget: 3}))
	must(0, json.Unmarshal(generatedRef.ReplaceAll(written, []byte("${1}"+e.prefix+"${2}")), &tasks))
	return tasks
}
