package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// siftChunk is how many matches one short read loads for a search's Keep.
	siftChunk = 256
	// siftTimeout bounds all the reads of such a search.
	siftTimeout = 5 * time.Minute
	// siftBlobBytes is how much of their blobs it holds at a time.
	siftBlobBytes = 4 << 20
)

// union is a set of rows. Its arms are FROM and WHERE clauses that share no row, and each follows one range of an index.
type union struct {
	arms []string
	args []any
}

// listing is the matches of a search.
type listing struct {
	// counted holds them all. paged holds at least those up to the page's end, and is cheaper to read in order if they are many.
	counted, paged union
	// identity selects a row's run and attempt number.
	identity string
	order    []sortKey
	// shorten, if set, tries to make paged cheaper for the first reach of many matches.
	shorten func(reach int) error
}

type sortKey struct {
	column     string
	descending bool
}

// sortKeys spells an order, in which ties fall to the given columns in the direction of the last field.
func (c *compiler) sortKeys(order []query.Order, ties ...string) (keys []sortKey) {
	descending := true
	for _, by := range order {
		descending = by.Descending
		if column := c.column(by.Field); !slices.ContainsFunc(keys, func(key sortKey) bool { return key.column == column }) {
			keys = append(keys, sortKey{column, descending})
		}
	}
	keys = append(keys, slice.Map(ties, func(column string) sortKey { return sortKey{column, descending} })...)
	return keys
}

// count queues a count of the rows of the arms, which stops at limit.
func count(session Session, arms []string, args []any, limit int, total *int64) {
	rows := "SELECT 1 FROM " + strings.Join(arms, " UNION ALL SELECT 1 FROM ")
	session.Query(fmt.Sprintf("SELECT count(*) FROM (%s LIMIT %d) hits", rows, limit), Into(total), args...)
}

// page queues a read of the identities of some matches. Each arm gives its first rows, and only those are sorted.
func (l *listing) page(session Session, start, size int, found *[]state.TaskAddress) {
	var columns, inner, outer []string
	for i, key := range l.order {
		direction := ""
		if key.descending {
			direction = " DESC"
		}
		columns = append(columns, fmt.Sprintf("%s AS sort%d", key.column, i))
		inner, outer = append(inner, key.column+direction), append(outer, fmt.Sprintf("sort%d%s", i, direction))
	}
	arms := make([]string, len(l.paged.arms))
	for i, arm := range l.paged.arms {
		arms[i] = fmt.Sprintf("SELECT * FROM (SELECT %s, %s FROM %s ORDER BY %s LIMIT %d) arm%d",
			l.identity, strings.Join(columns, ", "), arm, strings.Join(inner, ", "), start+size, i)
	}
	sql := fmt.Sprintf("%s ORDER BY %s LIMIT %d OFFSET %d", strings.Join(arms, " UNION ALL "), strings.Join(outer, ", "), size, start)
	session.Query(sql, collect(found, addressIn), l.paged.args...)
}

// finder runs one search.
type finder[T any] struct {
	store.Search[T]
	*Store
	// list may read the database to choose an index.
	list func(Session) (*listing, error)
	// load reads rows in the order given. It leaves out any that are gone.
	load func(Session, []state.TaskAddress) ([]*T, error)
	// payloads returns a row's run, input and output.
	payloads func(*T) (state.Key, [2]state.Payload)
}

func (f finder[T]) find(ctx context.Context) (page store.Page[T], err error) {
	const most = math.MaxInt32 / 4
	f.Start, f.Size = min(max(f.Start, 0), most), min(max(f.Size, 0), most)
	enough := store.CountLimit
	if f.Start+f.Size > enough {
		// One more than the page tells a client that there is another.
		enough = f.Start + f.Size + 1
	}
	if f.Keep != nil {
		return f.sift(ctx, enough)
	}
	err = f.db.Read(ctx, TableScan, func(session Session) error {
		l, err := f.list(session)
		if err != nil || len(l.counted.arms) == 0 {
			return err
		}
		if !f.SkipCount {
			var total int64
			count(session, l.counted.arms, l.counted.args, enough, &total)
			if err := session.Flush(); err != nil {
				return err
			}
			if page.Total = int(total); page.Total <= f.Start || f.Size == 0 {
				return nil
			}
			if page.Total < enough {
				// Few rows match, so sorting them beats looking for them along the order's index.
				l.paged, l.shorten = l.counted, nil
			}
		}
		if l.shorten != nil {
			if err := l.shorten(f.Start + f.Size); err != nil {
				return err
			}
		}
		var found []state.TaskAddress
		l.page(session, f.Start, f.Size, &found)
		if err := session.Flush(); err != nil {
			return err
		}
		page.Hits, err = f.load(session, found)
		return err
	})
	return page, err
}

// sift tries Keep on the matches in order. It reads in short steps, since it may go through every row.
func (f finder[T]) sift(parent context.Context, enough int) (page store.Page[T], err error) {
	ctx, cancel := context.WithTimeout(store.LowPriority(parent), siftTimeout)
	defer cancel()
	tried := map[state.TaskAddress]bool{}
	for reach, more := 2*enough, true; more && err == nil && page.Total < enough; reach *= 8 {
		var found []state.TaskAddress
		err = f.db.Read(ctx, TableScan, func(session Session) error {
			l, err := f.list(session)
			if err == nil && len(l.counted.arms) > 0 {
				l.page(session, 0, reach, &found)
			}
			return err
		})
		more = len(found) == reach
		found = slices.DeleteFunc(found, func(a state.TaskAddress) bool { return tried[a] })
		for chunk := range slices.Chunk(found, siftChunk) {
			if err != nil || page.Total == enough {
				break
			}
			err = f.siftChunk(ctx, chunk, enough, &page)
			for _, a := range chunk {
				tried[a] = true
			}
		}
	}
	if err != nil && parent.Err() == nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fault.Unavailable("the search took more than %s; narrow it with a query", siftTimeout)
	}
	return page, err
}

func (f finder[T]) siftChunk(ctx context.Context, chunk []state.TaskAddress, enough int, page *store.Page[T]) error {
	var rows []*T
	err := f.db.Read(ctx, Snapshot, func(session Session) (err error) {
		rows, err = f.load(session, chunk)
		return err
	})
	if err != nil {
		return err
	}
	kept, err := f.keep(ctx, rows)
	for i, row := range rows {
		if err == nil && page.Total < enough && kept[i] {
			if page.Total >= f.Start && len(page.Hits) < f.Size {
				page.Hits = append(page.Hits, row)
			}
			page.Total++
		}
	}
	return err
}

// keep tries Keep on each row, and then KeepBlob on the blobs of the others.
func (f finder[T]) keep(ctx context.Context, rows []*T) ([]bool, error) {
	kept := make([]bool, len(rows))
	var refs []store.BlobRef
	var owners []int
	for i, row := range rows {
		if kept[i] = f.Keep(row); kept[i] || f.KeepBlob == nil {
			continue
		}
		run, payloads := f.payloads(row)
		for _, payload := range payloads {
			if !payload.Loaded() {
				refs, owners = append(refs, store.BlobRef{Run: run, ID: payload.Blob}), append(owners, i)
			}
		}
	}
	return kept, store.EachBlob(ctx, f.Store, refs, siftBlobBytes, f.admitSift(ctx), func(i int, content store.Content) error {
		if owner := owners[i]; !kept[owner] && !content.Gone {
			kept[owner] = f.KeepBlob(rows[owner], content.Bytes())
		}
		return nil
	})
}

// admitSift lets one search at a time hold a blob that is larger than siftBlobBytes.
func (s *Store) admitSift(ctx context.Context) func(int) (func(), error) {
	return func(int) (func(), error) {
		return func() { s.sifting.Release(1) }, s.sifting.Acquire(ctx, 1)
	}
}

// loadRows reads rows in the order in which they are asked for. key gives the arguments of each one's statement.
func loadRows[T any](session Session, sql string, order []state.TaskAddress, key func(state.TaskAddress) []any,
	read func(Row) *T, address func(*T) state.TaskAddress,
) (rows []*T, err error) {
	session.Each(sql, collect(&rows, read), slice.Map(order, key))
	if err := session.Flush(); err != nil {
		return nil, err
	}
	position := make(map[state.TaskAddress]int, len(order))
	for i, a := range order {
		position[a] = i
	}
	slices.SortFunc(rows, func(a, b *T) int { return position[address(a)] - position[address(b)] })
	return rows, nil
}

// from names a table, and the index to use if the dialect wants that.
func (d Dialect) from(table, index string) string {
	if d.IndexHints && index != "" {
		return table + " INDEXED BY " + index + " WHERE "
	}
	return table + " WHERE "
}
