package schedule

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Filter selects schedules. Every field that is set must match.
type Filter struct {
	Workflow string
	// NamePart and FreeText are substrings, in any case.
	NamePart, FreeText string
	Paused             *bool
	Sort               string
}

var scheduleOrders = map[string]order[model.Schedule]{
	"name":         by(func(s *model.Schedule) string { return s.Name }),
	"workflowName": by(func(s *model.Schedule) string { return s.StartWorkflowRequest.Name }),
	"createTime":   by(func(s *model.Schedule) int64 { return s.CreateTime }),
	"updatedTime":  by(func(s *model.Schedule) int64 { return s.UpdatedTime }),
	"nextRunTime":  by(func(s *model.Schedule) int64 { return s.NextRunTime }),
}

// Find returns the matching schedules, by name unless the filter sorts them otherwise.
func (s *Scheduler) Find(ctx context.Context, filter Filter) (found []*model.Schedule, err error) {
	compare, err := parseSort(filter.Sort+",name", scheduleOrders)
	if err != nil {
		return nil, err
	}
	err = s.table.Scan(ctx, store.EntryFilter{Labels: state.Labels{Status: live}}, func(row *scheduleRow) bool {
		if row.exists() && selects(filter, row.Schedule) {
			found = append(found, row.shown())
		}
		return true
	})
	slices.SortFunc(found, compare)
	if err != nil {
		return nil, err
	}
	return found, s.maskSchedules(ctx, found...)
}

func selects(filter Filter, s *model.Schedule) bool {
	workflow := s.StartWorkflowRequest.Name
	return (filter.Workflow == "" || filter.Workflow == workflow) && (filter.Paused == nil || *filter.Paused == s.Paused) &&
		mentions(filter.NamePart, s.Name) && query.ParseFreeText(filter.FreeText).In(s.Name, workflow, s.Description)
}

func mentions(part, text string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

type order[T any] func(a, b *T) int

func by[T any, K cmp.Ordered](key func(*T) K) order[T] {
	return func(a, b *T) int { return cmp.Compare(key(a), key(b)) }
}

// parseSort reads keys such as "name:DESC", joined by commas or bars.
func parseSort[T any](text string, known map[string]order[T]) (order[T], error) {
	var orders []order[T]
	seen := map[string]bool{}
	for key := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '|' || r == ' ' }) {
		name, direction, _ := strings.Cut(key, ":")
		compare := known[name]
		switch direction = strings.ToUpper(direction); {
		case compare == nil:
			return nil, fault.Invalid("sort: unknown field %.60q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case seen[name]:
		case direction == "DESC":
			orders = append(orders, func(a, b *T) int { return compare(b, a) })
		case direction == "ASC" || direction == "":
			orders = append(orders, compare)
		default:
			return nil, fault.Invalid("sort: the direction of %s must be ASC or DESC, not %.60q", name, direction)
		}
		seen[name] = true
	}
	return func(a, b *T) int {
		for _, compare := range orders {
			if result := compare(a, b); result != 0 {
				return result
			}
		}
		return 0
	}, nil
}

const maxPreview = 5

// Preview returns an expression's next slots in a zone, within bounds that are 0 if unset.
func (s *Scheduler) Preview(expression, zoneID string, start, end int64, limit int) ([]int64, error) {
	zone, err := calendar.Zone(zoneID)
	if err != nil {
		return nil, err
	}
	parsed, err := calendar.Parse(expression, zone)
	if err != nil {
		return nil, err
	}
	return parsed.Between(max(s.host.Now()+1, start), end, min(limit, maxPreview)), nil
}
