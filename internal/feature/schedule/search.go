package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxQueryBytes = 16 << 10
	jsonString    = `"(?:[^"\\]|\\.)*"`
)

var (
	conjunction = regexp.MustCompile(jsonString + `|\s+AND\s+`)
	comma       = regexp.MustCompile(jsonString + `|,`)
	listClause  = regexp.MustCompile(`^(scheduleName|state|status|workflowType)\s+(?i:IN)\s*\((.*)\)$`)
	equalClause = regexp.MustCompile(`^(scheduleName|state|workflowName|executionId)\s*=(.*)$`)
	timeClause  = regexp.MustCompile(`^scheduledTime\s*([<>])\s*(.*)$`)

	executionOrders = map[string]order[model.ScheduleExecution]{
		"scheduledTime": by(func(x *model.ScheduleExecution) int64 { return x.ScheduledTime }),
		"executionTime": by(func(x *model.ScheduleExecution) int64 { return x.ExecutionTime }),
		"startTime":     by(func(x *model.ScheduleExecution) int64 { return x.ExecutionTime }),
		"scheduleName":  by(func(x *model.ScheduleExecution) string { return x.ScheduleName }),
		"workflowName":  by(func(x *model.ScheduleExecution) string { return x.WorkflowName }),
		"state":         by(func(x *model.ScheduleExecution) model.ExecutionState { return x.State }),
	}
)

// selection is a parsed query. Its tests decide; its filter and id only narrow what is read.
type selection struct {
	tests  []func(*model.ScheduleExecution) bool
	filter store.EntryFilter
	id     string
	// inexact is true if the filter lets through more than the tests do.
	inexact bool
}

func parseQuery(clauses, freeText string) (*selection, error) {
	if len(clauses) > maxQueryBytes {
		return nil, fault.Invalid("query: it is longer than %d bytes", maxQueryBytes)
	}
	q := &selection{filter: store.EntryFilter{NewestFirst: true}}
	for _, clause := range split(strings.TrimSpace(clauses), conjunction) {
		if match := listClause.FindStringSubmatch(clause); match != nil {
			q.oneOf(match[1], split(match[2], comma))
		} else if match := equalClause.FindStringSubmatch(clause); match != nil {
			q.oneOf(match[1], match[2:])
		} else if match := timeClause.FindStringSubmatch(clause); match != nil {
			millis, err := strconv.ParseInt(unquote(match[2]), 10, 63)
			if err != nil {
				return nil, fault.Invalid("query: scheduledTime is compared with epoch milliseconds, not with %.60q", match[2])
			}
			q.bound(match[1] == ">", millis)
		} else if clause != "" {
			q.oneOf("scheduleName", []string{clause})
		}
	}
	if text := query.ParseFreeText(freeText); len(text) > 0 {
		q.inexact = true
		q.tests = append(q.tests, func(x *model.ScheduleExecution) bool {
			return text.In(x.ScheduleName, x.WorkflowName, x.WorkflowID, x.ExecutionID, x.Reason)
		})
	}
	return q, nil
}

// split cuts text at each match of a separator that is not a string in double quotes.
func split(text string, separator *regexp.Regexp) (parts []string) {
	from := 0
	for _, match := range separator.FindAllStringIndex(text, -1) {
		if text[match[0]] != '"' {
			parts, from = append(parts, text[from:match[0]]), match[1]
		}
	}
	return append(parts, text[from:])
}

func unquote(value string) string {
	var text string
	if value = strings.TrimSpace(value); strings.HasPrefix(value, `"`) && json.Unmarshal([]byte(value), &text) == nil {
		return text
	}
	return strings.Trim(value, `"'`)
}

func (q *selection) oneOf(field string, values []string) {
	for i, value := range values {
		values[i] = unquote(value)
	}
	narrows := new(string)
	var test func(*model.ScheduleExecution) bool
	switch field {
	case "scheduleName":
		narrows, test = &q.filter.Topic, func(x *model.ScheduleExecution) bool { return slices.Contains(values, x.ScheduleName) }
	case "state", "status":
		narrows, test = &q.filter.Status, func(x *model.ScheduleExecution) bool { return slices.Contains(values, string(x.State)) }
	case "executionId":
		narrows, q.inexact, test = &q.id, true, func(x *model.ScheduleExecution) bool { return x.ExecutionID == values[0] }
	case "workflowName":
		q.inexact, test = true, func(x *model.ScheduleExecution) bool { return mentions(values[0], x.WorkflowName) }
	default:
		q.inexact, test = true, func(x *model.ScheduleExecution) bool { return slices.Contains(values, x.WorkflowName) }
	}
	q.tests = append(q.tests, test)
	if len(values) == 1 && values[0] != "" && *narrows == "" {
		*narrows = values[0]
	} else {
		q.inexact = true
	}
}

func (q *selection) bound(after bool, millis int64) {
	if after {
		q.filter.From = max(q.filter.From, millis+1)
		q.tests = append(q.tests, func(x *model.ScheduleExecution) bool { return x.ScheduledTime > millis })
		return
	}
	q.filter.To = sooner(q.filter.To, max(millis-1, 1))
	q.tests = append(q.tests, func(x *model.ScheduleExecution) bool { return x.ScheduledTime < millis })
}

// Executions searches what became of slots. The latest slot comes first.
func (s *Scheduler) Executions(ctx context.Context, search view.Search) (*model.SearchResult[*model.ScheduleExecution], error) {
	page, err := s.history.search(ctx, search)
	if err != nil {
		return nil, err
	}
	return page, s.maskExecutions(ctx, page.Results...)
}

func (h history) search(ctx context.Context, search view.Search) (*model.SearchResult[*model.ScheduleExecution], error) {
	q, err := parseQuery(search.Query, search.FreeText)
	if err != nil {
		return nil, err
	}
	compare, err := parseSort(search.Sort, executionOrders)
	if err != nil {
		return nil, err
	}
	sort := strings.ToLower(search.Sort)
	ascending := sort == "scheduledtime" || sort == "scheduledtime:asc"
	q.filter.NewestFirst = !ascending
	if !q.inexact && (ascending || sort == "" || sort == "scheduledtime:desc") {
		q.filter.Start, q.filter.Size, q.filter.Count = search.Start, search.Size, true
		return h.readPage(ctx, q.filter)
	}
	hits, err := h.scan(ctx, q)
	slices.SortStableFunc(hits, compare)
	page := hits[min(search.Start, len(hits)):]
	return &model.SearchResult[*model.ScheduleExecution]{TotalHits: int64(len(hits)), Results: page[:min(search.Size, len(page))]}, err
}

func (h history) readPage(ctx context.Context, filter store.EntryFilter) (*model.SearchResult[*model.ScheduleExecution], error) {
	page, err := h.table.Find(ctx, filter)
	results := slice.Map(page.Hits, func(x *execution) *model.ScheduleExecution { return &x.ScheduleExecution })
	return &model.SearchResult[*model.ScheduleExecution]{TotalHits: int64(page.Total), Results: results}, err
}

// scan returns the executions that pass every test, up to store.CountLimit of them.
func (h history) scan(ctx context.Context, q *selection) (hits []*model.ScheduleExecution, err error) {
	var budget fault.Budget
	var overspent error
	visit := func(x *execution) bool {
		if !slices.ContainsFunc(q.tests, func(test func(*model.ScheduleExecution) bool) bool { return !test(&x.ScheduleExecution) }) {
			hits, overspent = append(hits, new(x.ScheduleExecution)), budget.Spend(len(x.Entry.Body))
		}
		return len(hits) < store.CountLimit && overspent == nil
	}
	if q.id == "" {
		err = h.table.Scan(ctx, q.filter, visit)
		return hits, cmp.Or(err, overspent)
	}
	x, err := h.table.Load(ctx, state.EntryRef{Kind: executions, ID: q.id})
	if _, damaged := errors.AsType[*entries.DamagedError](err); damaged {
		return nil, nil // as in any other search
	} else if err == nil && x.Stored() {
		visit(x)
	}
	return hits, cmp.Or(err, overspent)
}
