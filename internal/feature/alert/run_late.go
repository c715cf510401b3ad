package alert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// commitLagMillis is the least time between checks, and how long a start is given to commit before the cursor passes it.
const commitLagMillis = 1000

// deadline says when the runs of a rule are late. A later start never has an earlier deadline, so a rule
// needs only a cursor over start times, and a run pays nothing for being watched.
type deadline struct {
	millis int64
	// at and zone count if millis is 0.
	at   time.Time
	zone *time.Location
}

func deadlineOf(rule *model.AlertRule) (d deadline, err error) {
	if d.millis = rule.Seconds * 1000; d.millis != 0 {
		return d, nil
	}
	if d.at, err = time.Parse(validate.TimeOfDay, rule.At); err == nil {
		d.zone, err = calendar.Zone(rule.ZoneID)
	}
	return d, err
}

// on returns the time of day, some days from the day of an instant.
func (d deadline) on(instant int64, days int) int64 {
	year, month, day := time.UnixMilli(instant).In(d.zone).Date()
	return time.Date(year, month, day+days, d.at.Hour(), d.at.Minute(), 0, 0, d.zone).UnixMilli()
}

// of returns the deadline of a run.
func (d deadline) of(start int64) int64 {
	if d.millis != 0 {
		return start + d.millis
	}
	for days := 0; ; days++ {
		if at := d.on(start, days); at > start {
			return at
		}
	}
}

// lastLate returns the latest start whose deadline has come by now.
func (d deadline) lastLate(now int64) int64 {
	if d.millis != 0 {
		return now - d.millis
	}
	for days := 1; ; days-- {
		if at := d.on(now, days); at <= now {
			return at - 1
		}
	}
}

var isOpen = &query.Expr{Field: query.Status, Op: query.OpIn, Values: []string{string(model.WorkflowRunning), string(model.WorkflowPaused)}}

func later(field query.Field, than int64) *query.Expr {
	return &query.Expr{Field: field, Op: query.OpGreater, Numbers: []int64{than}}
}

// checkRuns raises the runs that were open at their deadline, also those that have ended while no node checked.
func (e *evaluation) checkRuns(row *ruleRow) (next int64, err error) {
	d, err := deadlineOf(row.Rule)
	if err != nil {
		return 0, err
	}
	upTo := min(d.lastLate(e.now), e.now-commitLagMillis)
	wasOpen := &query.Expr{Or: []*query.Expr{{Field: query.EndTime, Op: query.OpIsNull}, later(query.EndTime, d.of(row.Cursor+1))}}
	if history := min(d.lastLate(row.Since), row.Since-commitLagMillis); row.Cursor < history {
		upTo, wasOpen = history, isOpen // of the deadlines before the rule, only those count that are still unmet
	}
	runs, upTo, err := e.startedBy(row, upTo, wasOpen)
	if err != nil {
		return 0, err
	}
	for _, run := range runs {
		if due := d.of(run.StartTime); selects(row.Rule, run.Name, run.Labels) && !run.IsTest() && (run.EndTime == 0 || run.EndTime > due) {
			f := e.about(run)
			f.Alert.Message = fmt.Sprintf("%s was not done by %s, %s after its start", run.Name, instant(due, d.zone), span(due-run.StartTime))
			if err := e.raise(row, f); err != nil {
				return 0, err
			}
		}
	}
	row.Cursor = max(row.Cursor, upTo)
	if row.Cursor < min(d.lastLate(e.now), e.now-commitLagMillis) {
		return e.now, nil
	}
	next = d.of(e.now - commitLagMillis)
	oldest, err := e.search(row, 1, isOpen)
	for _, run := range oldest {
		next = min(next, d.of(run.StartTime))
	}
	return e.soon(row, next), err
}

// startedBy returns a page of the runs between the cursor and a time, and the time up to which the page holds them all.
func (e *evaluation) startedBy(row *ruleRow, upTo int64, condition *query.Expr) ([]*state.Run, int64, error) {
	for size := pageSize; ; size *= 4 {
		runs, err := e.search(row, size, condition, &query.Expr{Field: query.StartTime, Op: query.OpLess, Numbers: []int64{upTo + 1}})
		if err != nil || len(runs) < size {
			return runs, upTo, err
		}
		last := runs[len(runs)-1].StartTime // more may have started in that millisecond
		if runs = slices.DeleteFunc(runs, func(run *state.Run) bool { return run.StartTime == last }); len(runs) > 0 {
			return runs, last - 1, nil
		}
	}
}

// search returns the oldest of a rule's runs past its cursor that meet some further terms.
func (e *evaluation) search(row *ruleRow, size int, terms ...*query.Expr) ([]*state.Run, error) {
	terms = append(terms, later(query.StartTime, row.Cursor))
	if name := row.Rule.WorkflowName; name != "" {
		terms = append(terms, &query.Expr{Field: query.WorkflowType, Op: query.OpEqual, Values: []string{name}})
	}
	for _, key := range slices.Sorted(maps.Keys(row.Rule.Labels)) {
		terms = append(terms, &query.Expr{Field: query.Field(query.LabelPrefix + key), Op: query.OpEqual, Values: []string{row.Rule.Labels[key]}})
	}
	page, err := e.host.Store.SearchRuns(e.ctx, store.Search[state.Run]{
		Where: &query.Expr{And: terms}, Order: []query.Order{{Field: query.StartTime}}, Size: size,
	})
	return page.Hits, err
}

// instant takes nil for UTC.
func instant(millis int64, zone *time.Location) string {
	return time.UnixMilli(millis).In(cmp.Or(zone, time.UTC)).Format("2006-01-02 15:04:05 MST")
}

func span(millis int64) time.Duration {
	return (time.Duration(millis) * time.Millisecond).Round(time.Second)
}
