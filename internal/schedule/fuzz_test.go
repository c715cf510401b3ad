package schedule

import (
	"errors"
	"testing"

	"github.com/attacca-engine/attacca/internal/fault"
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
