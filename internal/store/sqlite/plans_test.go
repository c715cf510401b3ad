package sqlite

import (
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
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
