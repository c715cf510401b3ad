package main

import (
	"encoding/xml"
	"strings"
	"testing"
)

func of(server, store string, sequence, latency outcome) *entry {
	return &entry{identity: identity{server, store}, Outcomes: map[string]outcome{"sequence": sequence, "latency": latency}}
}

func sample() *report {
	return &report{Measures: new(options).measures("sequence", "latency", "loop"), Entries: []*entry{
		of(floor, "", outcome{Median: 2000}, outcome{Median: 2}),
		of(attacca, sqlite, outcome{Median: 1200}, outcome{Median: 5}),
		of(conductor, sqlite, outcome{Failure: "the `database`\nis locked"}, outcome{Median: 200}),
		of(conductor, postgres, outcome{Median: 12}, outcome{Median: 400}),
	}}
}

func TestTheTablesCompareLikeWithLike(t *testing.T) {
	text := sample().markdown()
	for _, want := range []string{
		"| Three tasks, 64 runs at once, runs/s | 2,000 | 1,200 | did not finish | 12.0 |\n",
		"| Three tasks, 64 runs at once, SQLite | 100 † | 60% of its rate |\n",
		"| Three tasks, one run at a time, SQLite | 40.0 | 2.5 times its time |\n",
		"† Against Conductor on PostgreSQL",
		"- Conductor, SQLite, did not finish sequence: `the 'database' is locked`\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
}

func TestAGoalIsAgainstTheBestPeerAndNeedsEveryFigure(t *testing.T) {
	r := &report{Part: sdk, Measures: new(options).measures("sequence", "latency"), Entries: []*entry{
		of(attacca, sqlite, outcome{Median: 2100}, outcome{Median: 2}),
		of(attacca, far, outcome{Median: 800}, outcome{Median: 20}),
		of(dbos, postgres, outcome{Median: 500}, outcome{Median: 4}),
		of(dbos, far, outcome{Median: 200}, outcome{Failure: "wrong"}),
		of(restate, inProcess, outcome{Median: 600}, outcome{Median: 1}),
		of(restate, calls, outcome{Median: 100}, outcome{Median: 20}),
	}}
	want := `
| Three tasks, 64 runs at once, SQLite | Restate, steps in process | 3.50 times its rate | at least 4 | no |
| Three tasks, 64 runs at once, far PostgreSQL | DBOS, far PostgreSQL | 4.00 times its rate | at least 4 | yes |
| Three tasks, one run at a time, SQLite | DBOS, PostgreSQL | 0.50 times its time | at most 0.8 | yes |

`
	if text := r.markdown(); !strings.Contains(text, want) {
		t.Errorf("%s is missing from\n%s", want, text)
	}
}

func TestOnlyConductorMayFail(t *testing.T) {
	r := sample()
	if err := r.ownFailure(); err != nil {
		t.Error(err)
	}
	if r.Entries[1].Outcomes["latency"] = (outcome{Failure: "wrong"}); r.ownFailure() == nil {
		t.Error("a failure of Attacca's passes")
	}
}

func TestBarsAreToScale(t *testing.T) {
	var chart struct {
		Bars []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(sample().chart()), &chart); err != nil {
		t.Fatal(err)
	}
	var widths []string
	for _, bar := range chart.Bars {
		widths = append(widths, bar.Width)
	}
	if got, want := strings.Join(widths, " "), "470.0 282.0 2.8 2.4 5.9 235.0 470.0"; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v; want 2 and 3", odd, even)
	}
}
