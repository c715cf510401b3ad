package job

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxUpstream = 100
	maxIncludes = 1000
	// maxNumber leaves room above a minVersion, and is beyond any sound size, count or lease.
	maxNumber = 1_000_000_000
)

var plainName = regexp.MustCompile(`^[\w-]{1,200}$`)

// check refuses a bad description in its own terms. The definitions that are made of it are validated too.
func check(job model.Job) error {
	if len(job.Includes) > maxIncludes {
		return fault.Violations{{Path: "includes", Message: fmt.Sprintf("lists %d jobs, and the limit is %d", len(job.Includes), maxIncludes)}}
	}
	included := map[string]bool{}
	for _, member := range job.Includes {
		included[member.Name] = true
	}
	broken := checkOne(job, included)
	for i, member := range job.Includes {
		found := checkOne(member, included)
		found.Need(len(member.Includes) == 0, "includes", "only the outermost job lists the jobs that are included")
		broken = append(broken, validate.Prefix(fmt.Sprintf("includes[%d]", i), found)...)
	}
	if job.Schedule != nil {
		waits := slices.ContainsFunc(members(job), func(member model.Job) bool { return len(member.Upstream) > 0 })
		broken.Need(!waits || job.Schedule.Partition != "", "schedule.partition", "is required, since it says which runs of the upstream jobs to wait for")
	}
	return broken.Err()
}

func checkOne(job model.Job, included map[string]bool) (broken fault.Violations) {
	inRange := func(path string, number int64) { broken = append(broken, checkNumber(path, number)...) }
	broken.Need(plainName.MatchString(job.Name), "name", "must be 1 to 200 letters, digits, - and _")
	inRange("size", int64(job.Size))
	inRange("concurrency", int64(job.Concurrency))
	inRange("toleratedFailures", int64(job.ToleratedFailures))
	broken = append(broken, checkRetries(job.Attempts, job.LeaseSeconds)...)
	inRange("minVersion", int64(job.MinVersion))
	broken.Need(!slices.ContainsFunc(job.Needs, func(name string) bool { return !included[name] }), "needs", "names a job that is not in includes")
	if len(job.Upstream) > maxUpstream {
		return append(broken, fault.Violation{Path: "upstream", Message: fmt.Sprintf("lists %d workflows, and the limit is %d", len(job.Upstream), maxUpstream)})
	}
	for i, upstream := range job.Upstream {
		at := fmt.Sprintf("upstream[%d]", i)
		broken.Need(strings.TrimSpace(upstream.Name) != "", at+".name", "is required")
		broken = append(broken, validate.Name(at+".name", upstream.Name)...)
		// An expression could read a secret, which only an admin's definition may.
		broken.Need(!strings.Contains(upstream.Name+upstream.Namespace, "${"), at, "must not hold an expression")
		broken.Need(upstream.Name != job.Name || upstream.OffsetDays != 0 || upstream.Namespace != "", at, "is the job itself, which would wait forever")
		repeated := slices.ContainsFunc(job.Upstream[:i], func(other model.JobUpstream) bool { return compareUpstream(other, upstream) == 0 })
		broken.Need(!repeated, at, "has the name and the offsetDays of an earlier one")
		broken.Need(upstream.OffsetDays >= -kind.MaxOffsetDays && upstream.OffsetDays <= kind.MaxOffsetDays, at+".offsetDays",
			fmt.Sprintf("must be from %d to %d", -kind.MaxOffsetDays, kind.MaxOffsetDays))
		if job.Schedule != nil && job.Schedule.Partition != "" {
			_, movable := calendar.MoveDate(calendar.Expand(job.Schedule.Partition, time.UnixMilli(0).UTC()), upstream.OffsetDays)
			broken.Need(movable, at+".offsetDays", "needs a schedule.partition that is a date, such as "+model.Yesterday)
		}
		inRange(at+".timeoutSeconds", upstream.TimeoutSeconds)
	}
	return broken
}

func checkNumber(path string, number int64) (broken fault.Violations) {
	broken.Need(number >= 0 && number <= maxNumber, path, fmt.Sprintf("must be from 0 to %d", maxNumber))
	return broken
}

func checkRetries(attempts int, leaseSeconds int64) fault.Violations {
	return append(checkNumber("attempts", int64(attempts)), checkNumber("leaseSeconds", leaseSeconds)...)
}

func compareUpstream(a, b model.JobUpstream) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.OffsetDays, b.OffsetDays))
}

// members lists the jobs that run inside a job's workflow, itself last.
func members(job model.Job) []model.Job { return append(slices.Clip(job.Includes), job) }

// normal gives descriptions that mean the same one form, since a set or a map may be listed in another order by each process.
func normal(job model.Job) model.Job {
	defaults := model.NewLeasedTaskDef("")
	job.Size, job.Concurrency, job.MinVersion = max(job.Size, 1), cmp.Or(job.Concurrency, decider.DefaultConcurrency), max(job.MinVersion, 1)
	job.Attempts, job.LeaseSeconds = cmp.Or(job.Attempts, defaults.RetryCount+1), cmp.Or(job.LeaseSeconds, defaults.ResponseTimeoutSeconds)
	job.Upstream = slices.SortedFunc(slices.Values(job.Upstream), compareUpstream)
	job.Needs = slices.Compact(slices.Sorted(slices.Values(job.Needs)))
	job.Includes = slice.Map(job.Includes, func(member model.Job) model.Job {
		member.Schedule, member.MinVersion = nil, 0
		return normal(member)
	})
	slices.SortFunc(job.Includes, func(a, b model.Job) int { return strings.Compare(a.Name, b.Name) })
	if job.Schedule != nil {
		job.Schedule = normalSchedule(*job.Schedule)
	}
	return job
}

func normalSchedule(s model.JobSchedule) *model.JobSchedule {
	overlap := model.OverlapQueue
	if s.Partition != "" {
		overlap = model.OverlapAllow
	}
	s.ZoneID, s.OverlapPolicy = cmp.Or(s.ZoneID, "UTC"), cmp.Or(s.OverlapPolicy, overlap)
	if sorted := jsontext.Value(s.Param).Clone(); sorted.Compact(jsontext.ReorderRawObjects(true)) == nil {
		s.Param = model.Raw(sorted)
	}
	return &s
}
