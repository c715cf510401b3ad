package schedule

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestANameInAQueryStaysAName(t *testing.T) {
	for _, name := range []string{"a AND b", "li's'", ` "padded" `, "a, b)", `back\slash`, "two\nlines", "null"} {
		quoted, _ := json.Marshal(name)
		for _, form := range []string{"scheduleName=%s AND state=FAILED", "state IN (FAILED) AND scheduleName IN (other, %s)"} {
			q, err := parseQuery(fmt.Sprintf(form, quoted), "")
			if err != nil || len(q.tests) != 2 {
				t.Fatalf("%q in %q gave %+v, %v", name, form, q, err)
			}
			for x, want := range map[*model.ScheduleExecution]bool{{ScheduleName: name, State: "FAILED"}: true, {ScheduleName: "a", State: "FAILED"}: false} {
				if got := q.tests[0](x) && q.tests[1](x); got != want {
					t.Errorf("%q in %q matches %q: %t", name, form, x.ScheduleName, got)
				}
			}
		}
	}
}
