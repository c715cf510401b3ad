package job

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// warnings lists the likely mistakes in a description. None is refused, since the next deploy of another job may put it right.
func (r registration) warnings(ctx context.Context) (warnings []string, err error) {
	if s := r.job.Schedule; s != nil && s.Partition != "" && calendar.Expand(s.Partition, time.Time{}) == s.Partition {
		warnings = append(warnings, fmt.Sprintf("schedule.partition: %.80q is the same for every slot; the day before a slot is %s", s.Partition, model.Yesterday))
	}
	if len(awaits(r.job)) == 0 {
		return warnings, nil
	}
	review, err := r.host.Catalog.ReviewWorkflow(ctx, entries.Encode(workflowOf(r.job, 1, nil)))
	for _, warning := range review.Warnings {
		if strings.HasSuffix(warning.Path, ".inputParameters.name") {
			warnings = append(warnings, "upstream: "+warning.Message)
		}
	}
	return slices.Compact(warnings), err
}
