package sqlstore

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	countClaimed   = `SELECT count(*) FROM work WHERE state = 2 AND limit_name <> '' AND limit_name = $1`
	countHandouts  = `SELECT CAST(sum(amount) AS BIGINT), min(at) FROM handouts WHERE name = $1 AND at > $2`
	pruneHandouts  = `DELETE FROM handouts WHERE name = $1 AND at <= $2 AND expires <= $3`
	insertHandouts = `INSERT INTO handouts (name, at, expires, amount) VALUES ($1, $2, $3, $4)
		ON CONFLICT (name, at, expires) DO UPDATE SET amount = handouts.amount + excluded.amount`
)

// laneOf names the part of a queue whose work has this limit. A limit holds back a whole lane or none of it,
// so a claim never walks past work that it cannot take. Work without a cap is in the lane "".
func laneOf(limit state.Limit) string {
	if limit.Concurrent <= 0 && limit.PerWindow <= 0 {
		return ""
	}
	return fmt.Sprintf("%d %d %d:%s", limit.Concurrent, limit.PerWindow, limit.WindowMillis, limit.Name)
}

func limitOf(lane string) (limit state.Limit, err error) {
	numbers, name, _ := strings.Cut(lane, ":")
	limit.Name = name
	if _, err := fmt.Sscan(numbers, &limit.Concurrent, &limit.PerWindow, &limit.WindowMillis); err != nil {
		return limit, fmt.Errorf("read the limit %q: %w", lane, err)
	}
	return limit, nil
}

// limitLane is the head of one part of a queue, and how much of its limit was used before this batch's claims.
type limitLane struct {
	name  string
	limit state.Limit
	head
	// more is true if the lane has ready work, of which none was read.
	more bool

	claimed, handedOut, oldestHandout int64
}

// usage counts the batch's own claims under one limit name.
type usage struct{ claimed, handedOut int64 }

func (c *commit) countUsage(l *limitLane) {
	if l.limit.Concurrent > 0 {
		c.Query(countClaimed, Into(&l.claimed), l.limit.Name)
	}
	if l.limit.PerWindow > 0 {
		c.Query(countHandouts, func(row Row) error {
			l.handedOut, l.oldestHandout = row.Int64(0), row.Int64(1)
			return nil
		}, l.limit.Name, c.batch.Now-l.limit.WindowMillis)
	}
}

// LimitUse implements store.Queues.
func (s *Store) LimitUse(ctx context.Context, limit state.Limit, now int64) (use store.LimitUse, err error) {
	if limit.Concurrent > 0 {
		err = s.query(ctx, Lookup, countClaimed, func(row Row) error {
			use.Claimed = row.Int(0)
			return nil
		}, limit.Name)
	}
	if limit.PerWindow > 0 && err == nil {
		err = s.query(ctx, Lookup, countHandouts, func(row Row) error {
			use.HandedOut, use.OldestHandout = row.Int(0), row.Int64(1)
			return nil
		}, limit.Name, now-limit.WindowMillis)
	}
	return use, err
}

// room returns how many more tasks the lane may hand out, and when its rate limit next eases if that is what stops it.
func (l *limitLane) room(used usage, now int64) (room, retryAt int64) {
	room = math.MaxInt64
	if l.limit.Concurrent > 0 {
		room = int64(l.limit.Concurrent) - l.claimed - used.claimed
	}
	if l.limit.PerWindow > 0 {
		left := int64(l.limit.PerWindow) - l.handedOut - used.handedOut
		room = min(room, left)
		if left <= 0 {
			retryAt = now + l.limit.WindowMillis
			if l.handedOut > 0 {
				retryAt = l.oldestHandout + l.limit.WindowMillis
			}
		}
	}
	return room, retryAt
}

func (c *commit) recordHandouts(limit state.Limit, amount int64) {
	now := c.batch.Now
	c.Query(pruneHandouts, nil, limit.Name, now-limit.WindowMillis, now)
	c.Query(insertHandouts, nil, limit.Name, now, now+limit.WindowMillis, amount)
}
