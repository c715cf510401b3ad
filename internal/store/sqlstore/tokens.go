package sqlstore

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Tokens implements store.Index. It reads the tags of tokens, and no run.
func (s *Store) Tokens(ctx context.Context, workflow string, from, to state.Key) (sums []model.WorkflowTokens, err error) {
	if !storable(workflow) {
		return nil, nil
	}
	var p parameters
	prompt, completion := "name = '"+state.PromptTokensTag+"'", "name = '"+state.CompletionTokensTag+"'"
	where := "name IN ('" + state.PromptTokensTag + "', '" + state.CompletionTokensTag + "') AND run >= " + p.bind(int64(from)) + " AND run < " + p.bind(int64(to))
	if workflow != "" {
		where += " AND value = " + p.bind(workflow)
	} else {
		where += " AND value >= ''"
	}
	sql := "SELECT value, count(*) FILTER (WHERE " + prompt + "), CAST(sum(number) FILTER (WHERE " + prompt + ") AS bigint), CAST(sum(number) FILTER (WHERE " + completion +
		") AS bigint) FROM " + s.dialect.from("tags", "tags_by_value") + where + " GROUP BY value"
	err = s.query(ctx, TableScan, sql, collect(&sums, func(row Row) model.WorkflowTokens {
		usage := model.TokenUsage{PromptTokens: row.Int64(2), CompletionTokens: row.Int64(3), TotalTokens: row.Int64(2) + row.Int64(3)}
		return model.WorkflowTokens{Name: row.Text(0), Runs: row.Int64(1), TokenUsage: usage}
	}), p.args...)
	return sums, err
}
