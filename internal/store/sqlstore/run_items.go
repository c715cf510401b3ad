package sqlstore

import (
	"context"
	"math"

	"github.com/attacca-engine/attacca/internal/core/state"
)

const (
	itemColumns = "run, kind, id, line, position, seq, body"
	tagColumns  = "run, name, value, number"
	selectItems = `SELECT id, line, position, seq, body FROM items WHERE `
	selectItem  = selectItems + `run = $1 AND kind = $2 AND id = $3`
)

var (
	selectItemsOfKind = selectItems + `run = $1 AND kind = $2 AND id > $3 ORDER BY id` + limitTo("$4")
	selectItemsInLine = selectItems + `run + 0 = $1 AND kind = $2 AND line = $3 AND line <> '' ORDER BY position, seq, id` + limitTo("$4")
	selectItemsBehind = selectItems + `run + 0 = $1 AND kind = $2 AND line = $3 AND line <> '' AND (position, seq) > ($5, $6)
		ORDER BY position, seq, id` + limitTo("$4")
)

// Items implements store.Runs.
func (s *Store) Items(ctx context.Context, key state.Key, selection state.RunItemSelect) (items []state.RunItem, err error) {
	limit := int64(math.MaxInt64)
	if selection.Limit > 0 {
		limit = int64(selection.Limit)
	}
	sql, names, rest := selectItemsOfKind, []string{selection.AfterID}, []any{limit}
	switch {
	case selection.IDs != nil:
		sql, names, rest = selectItem, distinct(selection.IDs), nil
	case selection.List != "" && selection.AfterSeq != 0:
		sql, names, rest = selectItemsBehind, []string{selection.List}, []any{limit, selection.AfterOrder, selection.AfterSeq}
	case selection.List != "":
		sql, names = selectItemsInLine, []string{selection.List}
	}
	var lookups [][]any
	for _, name := range names {
		if storable(name) {
			lookups = append(lookups, append([]any{int64(key), string(selection.Kind), name}, rest...))
		}
	}
	err = s.db.Read(ctx, Lookup, func(session Session) error {
		session.Each(sql, collect(&items, func(row Row) state.RunItem {
			return state.RunItem{Kind: selection.Kind, ID: row.Text(0), List: row.Text(1), Order: row.Int64(2), Seq: row.Int64(3), Body: row.Bytes(4)}
		}), lookups)
		return nil
	})
	return selection.Arrange(items), err
}

func (c *commit) addItemsAndTags(change *state.Change) {
	key := int64(change.Key)
	for _, item := range change.Items {
		if item.Delete {
			c.writes.add(deleteItem, key, string(item.Kind), item.ID)
		} else {
			c.writes.add(putItem, key, string(item.Kind), item.ID, item.List, item.Order, item.Seq, notNull(item.Body))
		}
	}
	for _, tag := range change.Tags {
		if tag.Delete {
			c.writes.add(deleteTag, key, tag.Name)
		} else {
			c.writes.add(putTag, key, tag.Name, tag.Text, tag.Number)
		}
	}
}
