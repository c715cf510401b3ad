package postgres

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/attacca-engine/attacca/internal/base/wake"
)

// A primary that was cut off stays writable after its standby is promoted, though it can confirm nothing. Each promotion
// begins a higher timeline. So a node with several hosts to choose from refuses one that is behind another that it has seen.
const selectTimeline = `SELECT system_identifier::text, left(pg_walfile_name(pg_current_wal_lsn()), 8) FROM pg_control_system()`

var (
	errReplaced  = errors.New("a standby has been promoted in this server's place")
	errOnlyAsked = errors.New("the connection was only made to ask")
)

// timelines has the highest that was seen of each cluster, in eight hex digits.
type timelines struct {
	mu      sync.Mutex
	highest map[string]string
	// passed is signalled when one rises, since the open connections may then lead to a server that was replaced.
	passed chan struct{}
}

// followPromotions makes a configuration accept only the latest primary. It returns nil if there is one host.
func followPromotions(config *pgconn.Config) *timelines {
	config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	if !slices.ContainsFunc(config.Fallbacks, func(other *pgconn.FallbackConfig) bool { return other.Host != config.Host || other.Port != config.Port }) {
		return nil
	}
	t := &timelines{highest: map[string]string{}, passed: make(chan struct{}, 1)}
	config.ValidateConnect = t.validate
	return t
}

func (t *timelines) validate(ctx context.Context, conn *pgconn.PgConn) error {
	if err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn); err != nil {
		return err
	}
	results, err := conn.Exec(ctx, selectTimeline).ReadAll()
	if err != nil {
		return err
	}
	cluster, timeline := string(results[0].Rows[0][0]), string(results[0].Rows[0][1])
	conn.CustomData()[selectTimeline] = [2]string{cluster, timeline}
	t.mu.Lock()
	defer t.mu.Unlock()
	highest := t.highest[cluster]
	if timeline < highest {
		return errReplaced
	}
	if t.highest[cluster] = timeline; highest != "" && timeline > highest {
		wake.Up(t.passed)
	}
	return nil
}

// replaced reports whether a later primary has been seen since a connection was made.
func (t *timelines) replaced(conn *pgconn.PgConn) bool {
	at, asked := conn.CustomData()[selectTimeline].([2]string)
	if !asked {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return at[1] < t.highest[at[0]]
}

// survey asks every host for its timeline.
func (t *timelines) survey(ctx context.Context, config *pgconn.Config) {
	if t == nil {
		return
	}
	asking := config.Copy()
	asking.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return errors.Join(t.validate(ctx, conn), errOnlyAsked) // the driver then tries the next
	}
	_, _ = pgconn.ConnectConfig(ctx, asking)
}

// keepToLatestPrimary looks for a later primary while commits stall, and drops the connections once it knows of one.
func (s *Set) keepToLatestPrimary(ctx context.Context) {
	t, db := s.server.timelines, s.home.db
	if t == nil {
		return
	}
	tick := time.NewTicker(probeInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.passed:
			db.reset()
		case <-tick.C:
			if db.confirmations.stalled() != nil {
				t.survey(ctx, &s.server.config.ConnConfig.Config)
			}
		}
	}
}
