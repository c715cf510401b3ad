package definition

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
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
