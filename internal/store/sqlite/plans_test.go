package sqlite

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
	"github.com/attacca-engine/attacca/model"
)

func TestStatementsOfAStepUseTheirIndexes(t *testing.T) {
	s, err := OpenMemory(t.Context())
	must(t, err)
	defer s.Close()
	storetest.Exercise(t, s)
	uses := regexp.MustCompile(`^(SELECT|UPDATE|DELETE) `)
	must(t, s.db.writer.use(t.Context(), func(c *conn) error {
		c.adHoc = true
		for sql := range c.statements {
			if !uses.MatchString(sql) {
				continue
			}
			var plan string
			c.Query("EXPLAIN QUERY PLAN "+sql, func(row sqlstore.Row) error {
				plan += row.Text(3) + "\n"
				return nil
			}, make([]any, 30)...)
			if strings.Contains(plan, "SCAN") || !strings.Contains(plan, storetest.IndexFor(sql)) ||
				strings.Contains(plan, "TEMP B-TREE") && !storetest.MaySort(sql) {
				t.Errorf("%s\nis planned as\n%s", sql, plan)
			}
		}
		return c.Flush()
	}))
}

// explainer is a driver that notes the plan of each statement that a read makes.
type explainer struct {
	sqlstore.Driver
	plans *[]string
}

func (e explainer) Read(ctx context.Context, mode sqlstore.ReadMode, work func(sqlstore.Session) error) error {
	return e.Driver.Read(ctx, mode, func(s sqlstore.Session) error { return work(explainedSession{s, e.plans}) })
}

type explainedSession struct {
	sqlstore.Session
	plans *[]string
}

func (s explainedSession) Query(sql string, scan sqlstore.Scan, args ...any) {
	s.Session.Query("EXPLAIN QUERY PLAN "+sql, func(row sqlstore.Row) error {
		*s.plans = append(*s.plans, row.Text(3))
		return nil
	}, args...)
	s.Session.Query(sql, scan, args...)
}

func TestASearchThroughAWorkflowsRunsSeeksTheAttemptsOfEach(t *testing.T) {
	s, err := OpenMemory(t.Context())
	must(t, err)
	defer s.Close()
	// With attempts in each status and none of the workflow, the way through its runs is the narrowest.
	first := storetest.Start(1, storetest.Ready("a"), storetest.Ready("b"))
	failed := storetest.Step(first.After, storetest.End(first.Tasks[0].After, model.TaskFailed))
	for _, change := range []*state.Change{first, failed} {
		_, err = s.Commit(t.Context(), &store.Batch{Now: 1, Node: 1, Changes: []*state.Change{change}})
		must(t, err)
	}
	for status, seek := range map[string]string{"FAILED": "tasks_troubled (ending=? AND <expr>=?)", "SCHEDULED": "tasks_open (<expr>=?)"} {
		where, err := query.Parse(query.Tasks, "workflowType = rare AND status = "+status)
		must(t, err)
		var plans []string
		_, err = sqlstore.New(explainer{s.db, &plans}).SearchTasks(t.Context(), store.Search[state.Task]{Where: where, Size: 10})
		must(t, err)
		if all := strings.Join(plans, "\n"); !strings.Contains(all, seek) {
			t.Errorf("%s is planned as\n%s", status, all)
		}
	}
}
