package schedule

import (
	"errors"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

func FuzzExecutionQuery(f *testing.F) {
	f.Add(`scheduleName IN (a,"b") AND scheduledTime > 5 AND state='FAILED'`, "night*")
	f.Fuzz(func(t *testing.T, query, text string) {
		selected, err := parseQuery(query, text)
		if err != nil {
			if !errors.Is(err, fault.ErrInvalid) {
				t.Errorf("the refusal is not the caller's: %v", err)
			}
			return
		}
		for _, test := range selected.tests {
			test(&model.ScheduleExecution{ScheduleName: text})
		}
	})
}

func FuzzSort(f *testing.F) {
	f.Add("state:desc, scheduledTime|state")
	f.Fuzz(func(t *testing.T, text string) {
		compare, err := parseSort(text, executionOrders)
		a, b := &model.ScheduleExecution{ScheduledTime: 1}, &model.ScheduleExecution{State: model.ExecutionQueued}
		if err != nil && !errors.Is(err, fault.ErrInvalid) || err == nil && compare(a, b) != -compare(b, a) {
			t.Errorf("it is no order, or the refusal is not the caller's: %v", err)
		}
	})
}
