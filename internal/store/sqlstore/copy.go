package sqlstore

import (
	"context"
	"fmt"
)

// Table is a table that both databases have, with all its columns.
type Table struct{ Name, Columns string }

// Tables lists all that a copy of a store must hold. Each database has a test that compares it with the schema.
var Tables = []Table{
	{"metadata", "id, revision"},
	{"documents", "kind, name, version, body"},
	{"plans", "hash, source, shared"},
	{"own_plans", ownPlanColumns},
	{"runs", runColumns + ", turn_node, turn_until"},
	{"tasks", taskColumns},
	{"work", workColumns + ", attempts"},
	{"turns", turnColumns},
	{"handouts", "name, at, expires, amount"},
	{"places", "run, place_group, capacity, waiting"},
	{"outbox", "sender, seq, body, due, attempts"},
	{"blobs", blobColumns},
	{"parts", partColumns},
	{"items", itemColumns},
	{"tags", tagColumns},
	{"logs", "id, run, task_id, at, line"},
	{"entries", entryColumns + ", attempts"},
	{"entry_owners", ownerColumns},
	{"polls", "task_type, domain, worker_id, at"},
	{"chunks", chunkColumns},
}

// Progress hears how far a long job has come. It may be nil.
type Progress func(done, total int64)

// Report calls p, if there is one.
func (p Progress) Report(done, total int64) {
	if p != nil {
		p(done, total)
	}
}

const (
	copyRows  = 1000
	copyBytes = 4 << 20
)

// HoldsData reports whether a store has any row beyond those of a new one.
func HoldsData(session Session) (bool, error) {
	var found int64
	for _, table := range Tables {
		if table.Name != "metadata" {
			session.Query("SELECT CAST(1 AS BIGINT) FROM "+table.Name+" LIMIT 1", Into(&found))
		}
	}
	err := session.Flush()
	return found != 0, err
}

// Copy copies every row into a store that holds no data, and counts progress in rows. Each side is one transaction.
func Copy(ctx context.Context, from, to Session, progress Progress) error {
	c := copier{ctx: ctx, to: to, progress: progress}
	for _, table := range Tables {
		from.Query("SELECT count(*) FROM "+table.Name, func(row Row) error {
			c.total += row.Int64(0)
			return nil
		})
	}
	if err := from.Flush(); err != nil {
		return err
	}
	progress.Report(0, c.total)
	to.Query("DELETE FROM metadata", nil)
	for _, table := range Tables {
		c.insert = insertInto(table.Name, table.Columns)
		from.Query("SELECT "+table.Columns+" FROM "+table.Name, c.add)
		err := from.Flush()
		if err == nil {
			err = c.send()
		}
		if err != nil {
			return fmt.Errorf("copy the table %s: %w", table.Name, err)
		}
	}
	if apart, is := from.(ContentsApart); is {
		return CopyContents(ctx, apart, to)
	}
	return nil
}

// copier passes rows on in chunks of bounded size.
type copier struct {
	ctx         context.Context
	to          Session
	progress    Progress
	done, total int64

	insert string
	rows   [][]any
	bytes  int
}

func (c *copier) add(row Row) error {
	values := make([]any, len(row))
	for i, value := range row {
		values[i], c.bytes = value, c.bytes+len(row.Bytes(i))
	}
	if c.rows = append(c.rows, values); len(c.rows) < copyRows && c.bytes < copyBytes {
		return nil
	}
	return c.send()
}

func (c *copier) send() error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	c.to.Each(c.insert, nil, c.rows)
	if err := c.to.Flush(); err != nil {
		return err
	}
	c.done, c.rows, c.bytes = c.done+int64(len(c.rows)), nil, 0
	c.progress.Report(c.done, c.total)
	return nil
}
