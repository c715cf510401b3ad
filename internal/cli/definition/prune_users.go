package definition

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/model"
)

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
