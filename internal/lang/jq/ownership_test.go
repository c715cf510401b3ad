package jq

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

// Changing the state of a reduce in place must not show: foreach, which copies, gives the same.
func TestChangesInPlaceAreNotSeen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	value := func() string {
		return pick(`$i`, `[$i]`, `{n: $i}`, `.`, `.o`, `.l`, `[.l]`, `{p: .o}`, `.l[:1]`, `$v`, `{o}`, `{w: 1 as $x | .o}`)
	}
	var step func(depth int) string
	step = func(depth int) string {
		if depth > 0 && random.IntN(3) > 0 {
			return fmt.Sprintf(pick(`%s | %s`, `%s | %s`, `(if $i %% 2 == 0 then %s else %s end)`, `(%s | .o as $v | %s)`, `(. as $v | %s | %s)`),
				step(depth-1), step(depth-1))
		}
		return fmt.Sprintf(pick(
			`.o.a = %s`, `.o["k\($i)"] = %s`, `.l[0] = %s`, `.l[$i] = %s`, `.l += [%s]`, `.o += {b: %s}`, `. + {c: %s}`, `.l |= . + [$v] | .d = %s`,
			`.o |= (.n = $i) | .e = %s`, `(.f, .g) = [%s] | .f[1] = $i`, `.l[1:2] = [%s]`, `(.l[0] |= empty) | .h = %s`, `. + {o: {q: %s}}`,
			`setpath(["o", "s"]; %s)`,
		), value())
	}
	for range 1000 {
		update := step(2)
		const input = `{"o":{},"l":[0]}`
		got := evaluate(t, `0 as $v | reduce range(3) as $i (.; `+update+`)`, input)
		copying := strings.ReplaceAll(update, " | ", " | select(true) | ") + " | select(true)"
		if want := evaluate(t, `0 as $v | last(foreach range(3) as $i (.; `+copying+`))`, input); got != want || got == "error" {
			t.Fatalf("%s\n got %.500s\nwant %.500s", update, got, want)
		}
	}
}

func TestMemoryGrowsWithTheJob(t *testing.T) {
	allocated := func(source string, size int) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if evaluate(t, fmt.Sprintf("[range(%d)] | %s | length", size, source), `null`) == "error" {
			t.Fatalf("%s fails", source)
		}
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for _, source := range []string{
		`reduce .[] as $i ({}; .["k\($i)"] = {n: $i})`,
		`reduce .[] as $i ({}; . + {"k\($i)": [$i]})`,
		`reduce .[] as $i ({}; .["k\($i)"] = (.["k\($i)"] // 0) + 1)`,
		`reduce .[] as $i ({}; setpath(["k\($i)", "n"]; $i))`,
		`reduce .[] as $i ([]; if $i > 0 then . + [$i] else . end)`,
		`reduce .[] as $i ({}; .all += [$i] | .last = $i)`,
		`map({"k\(.)": .}) | add`, `map(tostring) | add`, `map([.]) | add`,
		`.[] += 1`, `del(.[] | select(. % 2 == 0))`, `fromstream(tostream)`, `INDEX(.) | del(.[])`,
		`def f(g): if . == 0 then 0 else g | f(g) end; length | f(. - 1, empty)`,
	} {
		if growth := allocated(source, 5000) / allocated(source, 500); growth > 25 {
			t.Errorf("%s allocates %.0f times as much for 10 times the input", source, growth)
		}
	}
}
