package definition

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/feature/job"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// Prune adds the deletion of each stored definition whose name has the prefix and that the files lack.
// One that is still needed is Kept instead. It writes nothing.
func (p *Plan) Prune(ctx context.Context, server *connect.Server, prefix string) error {
	inFiles := map[string]bool{}
	var staying []*Definition
	for _, change := range p.Changes {
		inFiles[change.key()], staying = true, append(staying, change.asWorkflow())
	}
	var missing []*Definition
	for _, d := range slices.Backward(p.stored) { // what refers to others goes first
		switch {
		case inFiles[d.String()]:
		case strings.HasPrefix(d.Name, prefix):
			missing = append(missing, d)
		default:
			staying = append(staying, d)
		}
	}
	reasons := jobsOwn(p.stored)
	open := make([]int, len(missing))
	err := askEach(ctx, len(missing), func(ctx context.Context, i int) (err error) {
		if missing[i].Kind == Workflow {
			var found model.SearchResult[model.WorkflowSummary]
			found, err = openRuns(ctx, server, missing[i], math.MaxInt64, 1)
			open[i] = int(found.TotalHits)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, d := range missing {
		if open[i] > 0 {
			reasons[d.String()] = "it has " + terminal.Count(open[i], "open run")
		}
		if reasons[d.String()] != "" {
			staying = append(staying, d)
		}
	}
	runs, err := p.runsInNeed(ctx, server, missing)
	if err != nil {
		return err
	}
	rollouts, err := rolloutsInNeed(ctx, server)
	if err != nil {
		return err
	}
	users := keepUsed(slices.Concat(slice.Map(staying, userOf), runs, rollouts), missing, reasons)
	guesses := guessesOf(users)
	for _, d := range missing {
		change := Change{Definition: d.asWritten(), Old: d.asWritten(), Action: Deleted, Reason: reasons[d.String()]}
		if change.Reason != "" {
			change.Action = Kept
		} else if doubt := guesses.about(d); doubt != "" {
			p.Findings = append(p.Findings, change.finding(Warning, "", doubt))
		}
		p.Changes = append(p.Changes, change)
	}
	return nil
}

// jobsOwn has a reason for each definition that a job has made.
func jobsOwn(stored []*Definition) map[string]string {
	reasons, jobs := map[string]string{}, map[string]bool{}
	for _, d := range stored {
		switch value := d.Value.(type) {
		case *model.WorkflowDef:
			if job.Made(value) {
				reasons[d.String()], jobs[d.Name] = "a job has registered it", true
			}
		case *model.Schedule:
			if jobs[d.Name] && model.Value(value.StartWorkflowRequest).Name == d.Name {
				reasons[d.String()] = "a job has registered it"
			}
		}
	}
	return reasons
}

// openRuns finds the oldest of a workflow version's open runs that began by a time.
func openRuns(ctx context.Context, server *connect.Server, d *Definition, by int64, size int) (model.SearchResult[model.WorkflowSummary], error) {
	// In a single value, a * would be a wildcard.
	where := fmt.Sprintf("workflowType IN (%s, %[1]s) AND version = %[2]d AND status IN (RUNNING, PAUSED)", query.Quote(d.Name), *d.Version)
	if by != math.MaxInt64 {
		where += fmt.Sprintf(" AND startTime < %d", by+1)
	}
	found, err := server.SearchWorkflows(ctx, client.Search{Query: where, Sort: "startTime:ASC", Page: client.Page{Size: size}})
	if err != nil {
		err = fmt.Errorf("look for open runs of %s: %w", d, server.Reword(ctx, err))
	}
	return found, err
}

// user is a definition that stays, or the copy that an open run has of one.
type user struct {
	label       string
	names, uses []reference
}

func userOf(d *Definition) user { return user{d.asWritten().String(), d.names(), d.uses()} }

func rolloutsInNeed(ctx context.Context, server *connect.Server) (users []user, _ error) {
	rollouts, err := server.Rollouts(ctx)
	if err != nil {
		return nil, fmt.Errorf("list rollouts: %w", server.Reword(ctx, err))
	}
	for _, rollout := range rollouts {
		if rollout.State == model.RolloutDone {
			continue
		}
		var used usage
		used.workflow(&model.WorkflowDef{Tasks: model.Value(rollout.Skill).Tasks})
		if rollout.Version != nil {
			used.starts(rollout.WorkflowName, rollout.Version)
		}
		users = append(users, user{label: fmt.Sprintf("the rollout %q", rollout.Name), uses: used})
	}
	return users, nil
}

// guesses has the names with expressions that some users have, and the names that stay.
type guesses struct {
	computed []reference
	labels   []string
	stays    map[reference]bool
}

func guessesOf(users []user) *guesses {
	g := &guesses{stays: map[reference]bool{}}
	for _, u := range users {
		for _, name := range u.names {
			g.stays[name] = true
		}
		for _, r := range u.uses {
			if strings.Contains(r.name, "${") {
				g.computed, g.labels = append(g.computed, r), append(g.labels, u.label)
			}
		}
	}
	return g
}

// about says who might need a definition by a computed name, or returns "". To keep all that such a name could yield would be to prune nothing.
func (g *guesses) about(d *Definition) string {
	at := slices.IndexFunc(g.computed, func(r reference) bool { return r.mayYield(d) })
	if at < 0 || g.stays[reference{d.Kind, d.Name, 0}] {
		return ""
	}
	return fmt.Sprintf("it goes, though %s has the name %s, which may stand for it", g.labels[at], g.computed[at].name)
}

// maxRunsRead bounds how many runs of one version are asked which workflows they need.
const maxRunsRead = 100

// runsInNeed finds the open runs that may yet call a missing workflow. Each has a copy of its definition, which may
// have been overwritten since, and is bound to the versions that were the latest as it began.
func (p *Plan) runsInNeed(ctx context.Context, server *connect.Server, missing []*Definition) ([]user, error) {
	versions := map[string][]reference{}
	for _, d := range missing {
		if d.Kind == Workflow {
			versions[d.Name] = append(versions[d.Name], reference{Workflow, d.Name, *d.Version})
		}
	}
	isMissing := func(r reference) bool { return r.kind == Workflow && versions[r.name] != nil }
	spellOut := func(used []reference) []reference {
		for _, r := range used {
			for i := 0; r.kind == Workflow && strings.Contains(r.name, "${") && i < len(missing); i++ {
				if r.mayYield(missing[i]) {
					used = append(used, reference{Workflow, missing[i].Name, r.version})
				}
			}
		}
		return used
	}
	users := make([]user, len(p.stored))
	err := askEach(ctx, len(p.stored), func(ctx context.Context, i int) error {
		d := p.stored[i]
		def, isWorkflow := d.Value.(*model.WorkflowDef)
		if !isWorkflow || len(versions) == 0 {
			return nil
		}
		begunBy := def.UpdateTime
		if slices.ContainsFunc(spellOut(d.uses()), isMissing) {
			begunBy = math.MaxInt64
		} else if begunBy == 0 {
			return nil
		}
		used, complete, err := usesOfRuns(ctx, server, d, begunBy)
		if !complete { // the others may be bound to any version
			for _, r := range slices.Concat(used, d.uses()) {
				used = append(used, versions[r.name]...)
			}
		}
		users[i] = user{label: "an open run of " + d.asWritten().String(), uses: slices.DeleteFunc(spellOut(used), func(r reference) bool { return !isMissing(r) })}
		return err
	})
	return users, err
}

func usesOfRuns(ctx context.Context, server *connect.Server, d *Definition, begunBy int64) (used usage, complete bool, err error) {
	found, err := openRuns(ctx, server, d, begunBy, maxRunsRead)
	for i := 0; err == nil && i < len(found.Results); i++ {
		var run model.Workflow
		err = server.Ask(ctx, &run, connect.Request{Method: http.MethodGet, Path: []string{"workflow", found.Results[i].WorkflowID}, Query: url.Values{"includeTasks": {"false"}}})
		used.workflow(run.WorkflowDefinition)
	}
	return used, found.TotalHits <= maxRunsRead, err
}

// keepUsed gives a reason to each missing definition without which a user would break, or behave otherwise. It returns the users, with those that it keeps.
func keepUsed(users []user, missing []*Definition, reasons map[string]string) []user {
	candidates, stays := map[reference]*Definition{}, map[reference]bool{}
	for _, d := range missing { // highest version first
		for _, name := range d.names() {
			if candidates[name] == nil {
				candidates[name] = d
			}
		}
	}
	stay := func(names []reference) {
		for _, name := range names {
			stays[name] = true
		}
	}
	for _, u := range users {
		stay(u.names)
	}
	for i := 0; i < len(users); i++ {
		for _, name := range users[i].uses {
			if used := candidates[name]; used != nil && !stays[name] {
				reasons[used.String()], users = users[i].label+" uses it", append(users, userOf(used))
				stay(used.names())
			}
		}
	}
	return users
}

// manyDeletions is how many of a kind may go without a second thought.
const manyDeletions = 5

// Doubt says why the paths look like the wrong ones to prune by, or returns nil.
func (p *Plan) Doubt(paths []string, prefix string) error {
	deleted, kept := map[*Kind]int{}, map[*Kind]int{}
	for _, change := range p.Changes {
		if change.Action == Deleted {
			deleted[change.Kind]++
		} else if change.Action != Kept && strings.HasPrefix(change.Name, prefix) && len(p.versionsOf(change.Definition)) > 0 {
			kept[change.Kind]++
		}
	}
	if len(deleted) > 0 && len(kept) == 0 {
		return errors.New("the files have none of the definitions that the server has")
	}
	for _, kind := range Kinds {
		if deleted[kind] > max(kept[kind], manyDeletions) {
			return fmt.Errorf("the files lack most of the server's %ss", kind.Noun)
		}
		if sibling := folderLeftOut(paths, kind); deleted[kind] > 0 && sibling != "" {
			return fmt.Errorf("the folder %s is left out", sibling)
		}
	}
	return nil
}

// folderLeftOut returns a kind's folder in an export of which the paths name only other parts.
func folderLeftOut(paths []string, kind *Kind) string {
	var whole []string
	for _, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil {
			whole = append(whole, absolute)
		}
	}
	for _, path := range whole {
		sibling := filepath.Join(filepath.Dir(path), kind.folder)
		isPart := slices.ContainsFunc(Kinds, func(k *Kind) bool { return k.folder == filepath.Base(path) })
		if files, _ := os.ReadDir(sibling); isPart && len(files) > 0 && !slices.Contains(whole, sibling) {
			return sibling
		}
	}
	return ""
}

func (c Change) delete(ctx context.Context, server *connect.Server) error {
	d := c.asWorkflow()
	path := append(slices.Clone(d.Kind.path), d.Kind.address(d))
	if d.Version != nil {
		path = append(path, strconv.Itoa(*d.Version))
	}
	_, err := server.Send(ctx, connect.Request{Method: http.MethodDelete, Path: path})
	if err != nil && !errors.Is(err, client.ErrNotFound) {
		return fmt.Errorf("delete %s: %w", c.Definition, err)
	}
	return nil
}
