package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

type listCommand struct {
	What          string            `arg:"" optional:"" enum:"runs,workflows,tasks" default:"runs" help:"Runs, or the definitions of workflows or tasks: ${enum}."`
	Name          string            `help:"Only this name."`
	Status        []string          `help:"Only runs with one of these statuses."`
	CorrelationID string            `placeholder:"ID" help:"Only runs with this correlation id."`
	Partition     string            `placeholder:"TEXT" help:"Only runs of this partition."`
	Label         map[string]string `mapsep:"none" placeholder:"KEY=VALUE" help:"Only runs with this label."`
	Since         time.Duration     `type:"duration" placeholder:"AGE" help:"Only runs started within this long, such as 2h or 7d."`
	Query         string            `help:"Only runs that match a search query."`
	Text          string            `help:"Only runs whose summary holds this text."`
	Limit         uint              `default:"20" help:"The most runs to show."`
	Offset        uint              `placeholder:"N" help:"Pass over this many runs."`
	target
}

func (c *listCommand) Validate() error {
	if c.What != "runs" && (len(c.Status)+len(c.Label) > 0 || c.CorrelationID+c.Partition+c.Query+c.Text != "" || c.Since > 0 || c.Offset > 0) {
		return errors.New("definitions are selected by --name only")
	}
	for key, value := range c.Label {
		if err := plan.CheckLabel(key, value); err != nil {
			return fmt.Errorf("--label %s: %w", key, err)
		} else if value == "" {
			return fmt.Errorf("--label %s: the value is missing", key)
		}
	}
	for i, status := range c.Status {
		c.Status[i] = strings.ToUpper(status)
		if !model.Known(model.WorkflowStatus(c.Status[i])) {
			return fmt.Errorf("--status: expected one of %s, but found %q", model.WorkflowStatus("").Values(), status)
		}
	}
	return nil
}

func (c *listCommand) Run(ctx context.Context, out *terminal.Output) error {
	switch c.What {
	case "workflows":
		return c.listDefinitions(ctx, out, definition.Workflow, "NAME", "VERSION", "TASKS", "SAVED", "DESCRIPTION")
	case "tasks":
		return c.listDefinitions(ctx, out, definition.Task, "NAME", "RETRIES", "TIMEOUT", "SAVED", "DESCRIPTION")
	default:
		return c.listRuns(ctx, out)
	}
}

func (c *listCommand) listRuns(ctx context.Context, out *terminal.Output) error {
	var page model.SearchResult[model.WorkflowSummary]
	parameters := url.Values{
		"query": {c.query(time.Now())}, "freeText": {c.Text}, "start": {fmt.Sprint(c.Offset)}, "size": {fmt.Sprint(c.Limit)},
	}
	if err := c.Server.Ask(ctx, &page, connect.Request{Method: http.MethodGet, Path: []string{"workflow", "search"}, Query: parameters}); err != nil {
		return err
	}
	if c.JSON {
		out.JSON(page)
		return nil
	}
	rows := [][]string{{"ID", "WORKFLOW", "VERSION", "STATUS", "STARTED", "TOOK", "CORRELATION ID", "LABELS"}}
	for _, run := range page.Results {
		start, end := epochMillis(run.StartTime), epochMillis(run.EndTime)
		rows = append(rows, []string{
			run.WorkflowID, run.WorkflowType, strconv.Itoa(run.Version), string(run.Status),
			terminal.Time(start), terminal.Took(start, end), model.Value(run.CorrelationID), labelText(run.Labels),
		})
	}
	out.Table(rows)
	if shown := int64(c.Offset) + int64(len(page.Results)); shown < page.TotalHits {
		out.Note("there are more: add --offset %d", shown)
	}
	return nil
}

func (c *listCommand) query(now time.Time) string {
	var clauses []string
	exactly := func(field, value string) {
		if value != "" { // in a single value, a * would be a wildcard
			clauses = append(clauses, fmt.Sprintf(`%s IN (%s, %[2]s)`, field, query.Quote(value)))
		}
	}
	trimmed := strings.TrimSpace(c.Query)
	narrows := trimmed != "" && trimmed != "*" // these match all, but only as a whole query
	if narrows {
		clauses = append(clauses, "("+c.Query+")")
	}
	exactly("workflowType", c.Name)
	exactly("correlationId", c.CorrelationID)
	exactly("partition", c.Partition)
	for _, key := range slices.Sorted(maps.Keys(c.Label)) {
		exactly("labels."+key, c.Label[key])
	}
	if len(c.Status) > 0 {
		clauses = append(clauses, "status IN ("+strings.Join(c.Status, ",")+")")
	}
	if c.Since > 0 {
		clauses = append(clauses, fmt.Sprintf("startTime > %d", max(now.Add(-c.Since).UnixMilli(), 0)))
	}
	if len(clauses) == 1 && narrows { // as it is, so that an error's position is the user's
		return c.Query
	}
	return strings.Join(clauses, " AND ")
}

func epochMillis(summaryTime string) int64 {
	at, err := time.Parse(model.SummaryTimeLayout, summaryTime)
	if err != nil {
		return 0
	}
	return at.UnixMilli()
}

func (c *listCommand) listDefinitions(ctx context.Context, out *terminal.Output, kind *definition.Kind, header ...string) error {
	stored, err := definition.Stored(ctx, &c.Server, kind)
	if err != nil {
		return err
	}
	var values []any
	rows := [][]string{header}
	for _, d := range stored {
		if c.Name == "" || c.Name == d.Name {
			values, rows = append(values, d.Value), append(rows, definitionRow(d.Value))
		}
	}
	if c.JSON {
		out.JSON(values)
	} else {
		out.Table(rows)
	}
	return nil
}

func definitionRow(value any) []string {
	saved := func(audit model.Audit) string { return terminal.Time(max(audit.CreateTime, audit.UpdateTime)) }
	about := func(description *string) string { return fmt.Sprintf("%.80s", model.Value(description)) }
	switch def := value.(type) {
	case *model.WorkflowDef:
		return []string{def.Name, strconv.Itoa(def.Version), strconv.Itoa(len(def.Tasks)), saved(def.Audit), about(def.Description)}
	case *model.TaskDef:
		timeout := "none"
		if def.TimeoutSeconds > 0 {
			timeout = fmt.Sprintf("%ds", def.TimeoutSeconds)
		}
		return []string{def.Name, strconv.Itoa(def.RetryCount), timeout, saved(def.Audit), about(def.Description)}
	default:
		return nil
	}
}
