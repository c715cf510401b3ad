package storetest

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (contract) PagesOfARunsRecords(f *fixture) {
	statuses := model.TaskScheduled.Values()
	for key := range state.Key(2) {
		start := Start(key+1, slices.Repeat([]state.Work{Ready("q")}, 40)...)
		for i, write := range start.Tasks {
			write.After.Status = statuses[i%len(statuses)]
		}
		f.apply(start)
	}
	all := f.tasks(1, state.Select{})
	for _, wanted := range [][]model.TaskStatus{
		nil, {}, {model.TaskCompleted}, {model.TaskScheduled, model.TaskFailed}, {model.TaskCompleted, model.TaskInProgress, model.TaskCanceled}, statuses,
	} {
		for _, filter := range []store.TaskFilter{{Size: 100}, {Start: 1, Size: 3, Except: []int{1, 3, 4}}, {Start: 50, Size: 3}, {}} {
			filter.Statuses = wanted
			want := slices.DeleteFunc(slices.Clone(all), func(t *state.Task) bool {
				return wanted != nil && !slices.Contains(wanted, t.Status) || slices.Contains(filter.Except, t.N)
			})
			page := must(f.s.PageTasks(f.Context(), 1, filter))(f)
			same(f, fmt.Sprint("the total of ", filter), page.Total, len(want))
			same(f, fmt.Sprint(filter), page.Hits, want[min(filter.Start, len(want)):min(filter.Start+filter.Size, len(want))])
		}
	}
}
