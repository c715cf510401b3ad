package job

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// jobs is the kind of entry. Its name, and the JSON of a jobRow, are a storage format.
const jobs state.EntryKind = "job"

const maxEarlier = 100

type jobRow struct {
	entries.Row

	// Job is the current description, and Version that of its workflow.
	Job     model.Job `json:"job"`
	Version int       `json:"version"`
	// Pending is nil once the definitions have been written.
	Pending *changes `json:"pending,omitzero"`
	// Earlier are the descriptions that have been replaced, newest first.
	Earlier []earlier `json:"earlier,omitempty"`
	// DisputedSince is when a worker sent an earlier description, if none has sent the current one since.
	DisputedSince int64 `json:"disputedSince,omitzero"`
}

type earlier struct {
	Digest         string `json:"digest"`
	WorkflowDigest string `json:"workflowDigest"`
	Version        int    `json:"version"`
}

// changes says which fields of the stored definitions to overwrite. The others keep what an operator has made of them.
type changes struct {
	Attempts   bool `json:"attempts,omitzero"`
	Lease      bool `json:"lease,omitzero"`
	Cron       bool `json:"cron,omitzero"`
	Param      bool `json:"param,omitzero"`
	Partition  bool `json:"partition,omitzero"`
	Overlap    bool `json:"overlap,omitzero"`
	Unschedule bool `json:"unschedule,omitzero"`
	// Overtaken is true if the description has replaced one that someone may still be writing.
	Overtaken bool `json:"overtaken,omitzero"`
}

func digest(job model.Job) string { return etag.Of(job) }

func workflowDigest(job model.Job) string {
	job.Schedule = nil
	return digest(job)
}

// find returns what is remembered of a description that has been replaced, unless the intent overrides that.
func (row *jobRow) find(job model.Job, intent model.JobIntent) *earlier {
	whole, workflow := digest(job), workflowDigest(job)
	for _, old := range row.Earlier {
		if intent == model.JobWork && old.Digest == whole || intent == model.JobStart && old.WorkflowDigest == workflow {
			return &old
		}
	}
	return nil
}

// replace makes a description the current one. If it needs a new version, that is above the given one.
func (row *jobRow) replace(job model.Job, above int) {
	before := job // definitions that are older than the entry count as edited
	before.Schedule = nil
	if row.Stored() {
		before = row.Job
		old := earlier{Digest: digest(before), WorkflowDigest: workflowDigest(before), Version: row.Version}
		others := slices.DeleteFunc(row.Earlier, func(other earlier) bool { return other.Digest == old.Digest })
		row.Earlier = append([]earlier{old}, others[:min(len(others), maxEarlier-1)]...)
	}
	if !row.Stored() || workflowDigest(job) != workflowDigest(before) {
		row.Version = max(row.Version+1, above+1, job.MinVersion)
	}
	if row.Pending == nil {
		row.Pending = &changes{}
	} else {
		row.Pending.Overtaken = true
	}
	row.Pending.add(before, job)
	row.Job, row.DisputedSince = job, 0
}

func (c *changes) add(before, after model.Job) {
	c.Attempts = c.Attempts || before.Attempts != after.Attempts
	c.Lease = c.Lease || before.LeaseSeconds != after.LeaseSeconds
	was, is := before.Schedule, after.Schedule
	switch {
	case is == nil:
		c.Unschedule = c.Unschedule || was != nil
	case was == nil && c.Unschedule: // the schedule that is there is the job's own
		c.Cron, c.Param, c.Partition, c.Overlap = true, true, true, true
	case was == nil: // a schedule that is there counts as edited, but the job's runs cannot do without their partition
		c.Partition, c.Overlap = is.Partition != "", is.Partition != ""
	default:
		c.Cron = c.Cron || was.CronExpression != is.CronExpression || was.ZoneID != is.ZoneID
		c.Param = c.Param || !slices.Equal(was.Param, is.Param)
		c.Partition = c.Partition || was.Partition != is.Partition
		c.Overlap = c.Overlap || was.OverlapPolicy != is.OverlapPolicy
	}
}

// write stores the row over the entry as it was read.
func (row *jobRow) write() state.EntryWrite {
	write := state.EntryWrite{Entry: row.Entry}
	write.Body = entries.Encode(row)
	return write
}
