package sqlstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// A row that cannot be read comes back marked, and not as an error, which would fail every claim and list that meets it.

const (
	lockClaimedWork = `SELECT version FROM work WHERE run = $1 AND n = $2 AND state + 0 = 2 FOR UPDATE`
	parkWork        = `UPDATE work SET state = 0, attempts = $3, due = $4 WHERE run = $1 AND n = $2`
	unclaimTask     = `UPDATE tasks SET status = 'SCHEDULED', version = version + 1 WHERE run = $1 AND n = $2`

	// unusedNumber is above any that a run whose counters are lost can have given out.
	unusedNumber = 1 << 30
)

var errPayload = errors.New("a payload is not JSON")

// dropUnreadable empties the payloads that are not JSON, and fails if there were any.
func dropUnreadable(payloads [3]*state.Payload) (err error) {
	for _, payload := range payloads {
		if !state.Readable(payload.Data) {
			*payload, err = state.Payload{}, errPayload
		}
	}
	return err
}

// fillTask decodes an attempt's detail, and marks the attempt if anything of it cannot be read.
func fillTask(t *state.Task, detail []byte) {
	err := json.Unmarshal(detail, &t.TaskDetail)
	if err != nil {
		t.TaskDetail = state.TaskDetail{Seq: t.N, HasWork: true}
	}
	if err = errors.Join(dropUnreadable(t.Payloads()), err); err != nil {
		t.Shape, t.Reason = state.NoPlan, fmt.Sprintf("This task is %v: %v", state.ErrDamaged, err)
	}
}

// fillRun is fillTask for a header. Without its detail, it assumes that the run has all that an ending must clear up.
func fillRun(r *state.Run, detail []byte) {
	err := json.Unmarshal(detail, &r.RunDetail)
	if err != nil {
		r.RunDetail = state.RunDetail{Unsettled: 1, HasSlot: true, LastTask: unusedNumber, LastBlob: unusedNumber, LastMessage: unusedNumber}
	}
	if err = errors.Join(dropUnreadable(r.Payloads()), err); err != nil {
		r.Plan, r.Reason = state.NoPlan, fmt.Sprintf("This workflow is %v: %v", state.ErrDamaged, err)
	}
}

// Park implements store.Writer.
func (s *Store) Park(ctx context.Context, claimed *state.Task, now int64) (parked bool, err error) {
	key, n := int64(claimed.Run), int64(claimed.N)
	err = s.db.Write(ctx, func(session Session) error {
		parked = false
		session.Query(lockClaimedWork, func(row Row) error {
			parked = row.Int64(0) <= claimed.Version
			return nil
		}, key, n)
		if err := session.Flush(); err != nil || !parked {
			return err
		}
		session.Query(parkWork, nil, key, n, int64(store.ParkedAfter), now+store.Backoff(store.ParkedAfter))
		session.Query(unclaimTask, nil, key, n)
		return nil
	})
	return parked && err == nil, err
}

// DamagedRuns returns the ids of the first few runs that have a row which cannot be read.
func DamagedRuns(session Session) (ids []string, err error) {
	const most = 10
	var keys [][]any
	note := func(key state.Key, damaged bool) {
		if damaged && len(keys) < most && (keys == nil || keys[len(keys)-1][0] != int64(key)) {
			keys = append(keys, []any{int64(key)})
		}
	}
	session.Query(`SELECT `+runColumns+` FROM runs`, func(row Row) error {
		note(firstKey(row), runIn(row).Damaged())
		return nil
	})
	session.Query(`SELECT `+taskColumns+` FROM tasks`, func(row Row) error {
		note(firstKey(row), taskIn(row).Damaged())
		return nil
	})
	for _, sql := range []string{`SELECT run, data FROM blobs WHERE size = 0`, `SELECT run, source FROM own_plans`} {
		session.Query(sql, func(row Row) error {
			note(firstKey(row), !state.Readable(row.Bytes(1)))
			return nil
		})
	}
	session.Query(`SELECT run, hash, data FROM parts`, func(row Row) error {
		sum := sha256.Sum256(row.Bytes(2))
		note(firstKey(row), !bytes.HasPrefix(sum[:], row.Bytes(1)))
		return nil
	})
	if err := session.Flush(); err != nil {
		return nil, err
	}
	session.Each(`SELECT id FROM runs WHERE key = $1`, collect(&ids, func(row Row) string { return row.Text(0) }), keys)
	err = session.Flush()
	return distinct(ids), err
}
