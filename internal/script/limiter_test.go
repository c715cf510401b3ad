package script

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fair"
)

func TestABystandersScriptWaitsForOneRoundOfAFlood(t *testing.T) {
	same := func(int) int { return 0 }
	each := func(i int) int { return i }
	for name, c := range map[string]struct {
		key, source func(int) int
		bystander   fair.Party
		itsSource   int
	}{
		"one key, the same script":          {same, same, fair.Party{Key: -1}, 0},
		"one key, many scripts":             {same, each, fair.Party{Key: -1}, -1},
		"many keys, another script":         {each, same, fair.Party{Key: -1}, -1},
		"many keys of another namespace":    {each, each, fair.Party{Namespace: "other"}, -1},
		"the same script, other namespaces": {each, same, fair.Party{Namespace: "other"}, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			l, began := newLimiter(4), time.Now()
			waits := make([]time.Duration, 51)
			run := func(i int, party fair.Party, source int) {
				leave, err := l.enter(fair.WithParty(t.Context(), party), program{source: fmt.Sprint(source)})
				if err != nil {
					t.Error(err)
					return
				}
				waits[i] = time.Since(began)
				time.Sleep(time.Second)
				leave()
			}
			for i := range 50 {
				go run(i, fair.Party{Key: int64(c.key(i))}, c.source(i))
			}
			synctest.Wait()
			run(50, c.bystander, c.itsSource)
			time.Sleep(time.Minute)
			if waits[50] > time.Second || slices.Max(waits) < 10*time.Second || len(l.shares) != 0 {
				t.Errorf("%s: the bystander waited %v and the flood %v; %d programs are remembered", name, waits[50], slices.Max(waits), len(l.shares))
			}
		})
	}
}
