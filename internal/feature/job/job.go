// Package job turns the description of a job, which a library sends, into a workflow, task definitions and a schedule.
//
// A job's entry decides which description is current, and reserves its version. The definitions are written afterwards, each
// only if neither it nor the entry has changed since it was read. The entry lists what is still to be written, so if a
// node dies in between, whoever sends the description next finishes the work. No caller is answered before that.
package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/schedule"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// rollbackAfter is how long an earlier description must go unanswered to become current. Workers repeat theirs every 30 s.
const rollbackAfter = 90 * time.Second

// Jobs is one node's part in registering jobs.
type Jobs struct {
	host      *feature.Host
	scheduler *schedule.Scheduler
	table     entries.Table[jobRow]
	plain     entries.Table[plainRow]

	// Registered is told the result of each description: unchanged, changed, earlier or refused.
	Registered func(result string)
}

// New returns the feature.
func New(host *feature.Host, scheduler *schedule.Scheduler) *Jobs {
	return &Jobs{
		host: host, scheduler: scheduler, Registered: func(string) {},
		table: feature.NewTable[jobRow](host, jobs), plain: feature.NewTable[plainRow](host, plainTasks),
	}
}

// Run implements feature.Feature. All its work is set off by requests.
func (*Jobs) Run(context.Context) error { return nil }

// Permit is asked before anything changes, and may refuse.
type Permit func(what string) error

// registration is one call of Register.
type registration struct {
	*Jobs
	job    model.Job
	intent model.JobIntent
	permit Permit
}

var (
	// errAgain asks for another look, at the row as it is by then.
	errAgain    = errors.New("the job has changed")
	errReplaced = fmt.Errorf("%w by this call", errAgain)
)

// Register makes the definitions agree with a description, unless a later one has replaced it.
func (j *Jobs) Register(ctx context.Context, job model.Job, intent model.JobIntent, permit Permit) (version model.JobVersion, err error) {
	if err := check(job); err != nil {
		j.Registered("refused")
		return version, err
	}
	r := registration{Jobs: j, job: normal(job), intent: intent, permit: permit}
	version, replaced, err := r.settle(ctx)
	switch {
	case replaced:
		j.Registered("changed")
	case fault.IsRefusal(err):
		j.Registered("refused")
	case err != nil:
	case version.Current:
		j.Registered("unchanged")
	default:
		j.Registered("earlier")
	}
	if err == nil && version.Current && intent != model.JobStart {
		version.Warnings, err = r.warnings(ctx)
	}
	return version, err
}

// settle looks until nothing is left to do, and reports whether it has made the description the current one.
func (r registration) settle(ctx context.Context) (version model.JobVersion, replaced bool, err error) {
	for ctx.Err() == nil {
		err = r.table.Edit(ctx, r.table.Ref(r.job.Name), func(row *jobRow) (err error) {
			version, err = r.look(ctx, row)
			return err
		})
		replaced = replaced || errors.Is(err, errReplaced)
		if !errors.Is(err, errAgain) && !errors.Is(err, fault.ErrChanged) {
			return version, replaced, err
		}
	}
	return version, replaced, ctx.Err()
}

func (r registration) look(ctx context.Context, row *jobRow) (model.JobVersion, error) {
	if r.intent == model.JobStart {
		r.job.Schedule = row.Job.Schedule
	}
	if row.Stored() && digest(r.job) == digest(row.Job) {
		return r.keep(ctx, row)
	}
	if old := row.find(r.job, r.intent); old != nil {
		if yields, err := r.yields(ctx, row, old); yields || err != nil {
			return model.JobVersion{Version: old.Version}, err
		}
	}
	return model.JobVersion{}, r.replace(ctx, row)
}

// keep answers the current description, once its definitions are all there.
func (r registration) keep(ctx context.Context, row *jobRow) (version model.JobVersion, err error) {
	writes, err := r.writes(ctx, row, r.intent != model.JobStart || row.Pending != nil)
	if err != nil {
		return version, err
	}
	if len(writes) > 0 {
		if err := r.write(ctx, row, writes); err != nil {
			return version, err
		}
	}
	if answers := row.DisputedSince != 0 && r.intent != model.JobStart; answers || row.Pending != nil {
		row.Pending, row.DisputedSince = nil, 0
		if err := r.host.CommitEntries(row.write()); err != nil {
			return version, err
		}
	}
	// Someone may have saved a higher version by hand, and that is the one which the schedule starts.
	highest, err := r.workflow(ctx, nil)
	if highest == nil && err == nil {
		err = errAgain
	}
	if err != nil {
		return version, err
	}
	return model.JobVersion{Version: highest.Version, Current: true}, nil
}

func (r registration) write(ctx context.Context, row *jobRow, writes []write) error {
	if row.Pending == nil { // what is pending has been permitted
		if err := r.permit("making the definitions of the job " + r.job.Name); err != nil {
			return err
		}
	}
	// The definitions were read first. So whatever a later description writes comes after that, and is not overwritten.
	now, err := r.host.Store.Entry(ctx, r.table.Ref(r.job.Name))
	if err != nil {
		return err
	}
	if now.Version != row.Entry.Version {
		return errAgain
	}
	for _, write := range writes {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

// yields reports whether an earlier description leaves the current one in its place.
func (r registration) yields(ctx context.Context, row *jobRow, old *earlier) (bool, error) {
	if r.intent == model.JobStart {
		def, err := r.workflow(ctx, &old.Version)
		return def != nil, err
	}
	current, err := r.workflow(ctx, &row.Version)
	switch now := r.host.Now(); {
	case err != nil, current == nil && row.Pending == nil:
		return false, err
	case row.DisputedSince == 0:
		r.host.Logger.Info("a worker has an earlier description of a job", "job", r.job.Name, "version", old.Version, "current", row.Version)
		row.DisputedSince = now
		return true, r.host.CommitEntries(row.write())
	default: // no worker can have answered while the server was down
		return now-max(row.DisputedSince, r.host.UpSince()) < rollbackAfter.Milliseconds(), nil
	}
}

// replace makes the description the current one. It never returns nil: the next look writes the definitions.
func (r registration) replace(ctx context.Context, row *jobRow) error {
	highest, err := r.workflow(ctx, nil)
	if err != nil {
		return err
	}
	above := 0
	if highest != nil {
		if !Made(highest) {
			return fault.Conflict("the workflow %s exists and is not a job's: give the job another name, or delete the workflow", r.job.Name)
		}
		above = highest.Version
	}
	row.replace(r.job, above)
	if _, err := r.writes(ctx, row, true); err != nil { // so that no description is accepted that could not be written
		return err
	}
	if err := r.permit("making or changing the job " + r.job.Name); err != nil {
		return err
	}
	if err := r.host.CommitEntries(row.write()); err != nil {
		return err
	}
	return errReplaced
}

// workflow returns a version of the job's workflow, or the highest for nil. It returns nil if there is none.
func (r registration) workflow(ctx context.Context, version *int) (*model.WorkflowDef, error) {
	view, err := r.host.Catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	def, err := view.Workflow(ctx, r.job.Name, version)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	return def, err
}
