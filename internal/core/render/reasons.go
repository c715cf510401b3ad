package render

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/attacca-engine/attacca/model"
)

var (
	anyID          = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	passSuffix     = regexp.MustCompile(`(__\d+)+\b`)
	elapsedSeconds = regexp.MustCompile(`(timed out after |seconds \()\d+ seconds`)
)

// commonReason leaves out of a reason what differs between failures of one cause.
func commonReason(reason string) string {
	reason = anyID.ReplaceAllString(reason, "…")
	reason = passSuffix.ReplaceAllString(reason, "__…")
	return elapsedSeconds.ReplaceAllString(reason, "${1}… seconds")
}

// byCommonReason merges the counts of reasons, and lists the commonest first.
func byCommonReason(reasons map[string]int) (groups []model.BatchError) {
	merged := map[string]int{}
	for reason, count := range reasons {
		merged[commonReason(reason)] += count
	}
	for _, reason := range slices.Sorted(maps.Keys(merged)) {
		groups = append(groups, model.BatchError{Reason: reason, Count: merged[reason]})
	}
	slices.SortStableFunc(groups, func(a, b model.BatchError) int { return cmp.Compare(b.Count, a.Count) })
	return groups
}
