package definition

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/catalog"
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
		inFiles[change.String()], staying = true, append(staying, change.Definition)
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
	reasons := programsOwn(p.stored)
	open := make([]int, len(missing))
	err := askEach(ctx, len(missing), func(ctx context.Context, i int) (err error) {
		if missing[i].Kind == Workflow {
			open[i], err = openRuns(ctx, server, missing[i])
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
	keepUsed(staying, missing, reasons)
	for _, d := range missing {
		change := Change{Definition: d, Old: d, Action: Deleted, Reason: reasons[d.String()]}
		if change.Reason != "" {
			change.Action = Kept
		}
		p.Changes = append(p.Changes, change)
	}
	return nil
}

// programsOwn says why, for each definition that a job or an agent's deployment has made.
func programsOwn(stored []*Definition) map[string]string {
	reasons, jobs := map[string]string{}, map[string]bool{}
	for _, d := range stored {
		switch value := d.Value.(type) {
		case *model.WorkflowDef:
			if job.Made(value) {
				reasons[d.String()], jobs[d.Name] = "a job has registered it", true
			} else if strings.EqualFold(catalog.Classifier(value), "agent") {
				reasons[d.String()] = "it is a deployed agent"
			}
		case *model.Schedule:
			if jobs[d.Name] && model.Value(value.StartWorkflowRequest).Name == d.Name {
				reasons[d.String()] = "a job has registered it"
			}
		}
	}
	return reasons
}

func openRuns(ctx context.Context, server *connect.Server, d *Definition) (int, error) {
	found, err := server.SearchWorkflows(ctx, client.Search{
		// In a single value, a * would be a wildcard.
		Query: fmt.Sprintf("workflowType IN (%s, %[1]s) AND version = %[2]d AND status IN (RUNNING, PAUSED)", query.Quote(d.Name), *d.Version),
		Page:  client.Page{Size: 1},
	})
	if err != nil {
		return 0, fmt.Errorf("look for open runs of %s: %w", d, server.Reword(ctx, err))
	}
	return int(found.TotalHits), nil
}

// keepUsed gives a reason to each missing definition without which one that stays would break, or behave otherwise.
func keepUsed(staying, missing []*Definition, reasons map[string]string) {
	candidates, stays := map[reference]*Definition{}, map[reference]bool{}
	for _, d := range missing { // highest version first
		for _, name := range d.names() {
			if candidates[name] == nil {
				candidates[name] = d
			}
		}
	}
	stay := func(d *Definition) {
		for _, name := range d.names() {
			stays[name] = true
		}
	}
	for _, d := range staying {
		stay(d)
	}
	for i := 0; i < len(staying); i++ {
		for _, name := range staying[i].uses() {
			if used := candidates[name]; used != nil && !stays[name] {
				reasons[used.String()], staying = staying[i].String()+" uses it", append(staying, used)
				stay(used)
			}
		}
	}
}

// manyDeletions is how many of a kind may go without a second thought.
const manyDeletions = 5

// Doubt says why the paths look like the wrong ones to prune by, or returns nil.
func (p *Plan) Doubt(paths []string, prefix string) error {
	deleted, kept := map[*Kind]int{}, map[*Kind]int{}
	for _, change := range p.Changes {
		if change.Action == Deleted {
			deleted[change.Kind]++
		} else if change.Action != Kept && strings.HasPrefix(change.Name, prefix) && len(p.versions[change.Kind.Noun+change.Name]) > 0 {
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
	path := append(slices.Clone(c.Kind.path), c.Kind.address(c.Definition))
	if c.Version != nil {
		path = append(path, strconv.Itoa(*c.Version))
	}
	_, err := server.Send(ctx, connect.Request{Method: http.MethodDelete, Path: path})
	if err != nil && !errors.Is(err, client.ErrNotFound) {
		return fmt.Errorf("delete %s: %w", c.Definition, err)
	}
	return nil
}
