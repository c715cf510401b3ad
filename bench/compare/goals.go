package main

import (
	"fmt"
	"slices"
)

// goal bounds the ratio of Attacca's figure on a store to the best of some peers': from below for a rate, and from above for a time.
type goal struct {
	measure, store string
	ratio          float64
	peers          []identity
}

var goals = []goal{
	{"sequence", sqlite, 4, []identity{{dbos, postgres}, {restate, inProcess}, {restate, calls}}},
	{"sequence", postgres, 3, []identity{{dbos, postgres}}},
	{"sequence", far, 4, []identity{{dbos, far}}},
	{"latency", sqlite, 0.8, []identity{{dbos, postgres}}},
	{"latency", postgres, 1.3, []identity{{dbos, postgres}}},
	{"latency", far, 0.2, []identity{{dbos, far}}},
}

// standings leaves out a goal for which any figure is missing.
func (r *report) standings() [][]string {
	rows := [][]string{{"Attacca", "Against", "Ratio", "Goal", "Met"}}
	for _, m := range r.Measures {
		for _, g := range goals {
			var figures []float64
			for _, peer := range g.peers {
				figures = append(figures, r.outcome(peer.Server, peer.Store, m).Median)
			}
			own := r.outcome(attacca, g.store, m).Median
			if g.measure != m.Name || own == 0 || slices.Contains(figures, 0) {
				continue
			}
			best := slices.Max(figures)
			of, bound, met := "rate", "at least", own/best >= g.ratio
			if m.Latency {
				best = slices.Min(figures)
				of, bound, met = "time", "at most", own/best <= g.ratio
			}
			rows = append(rows, []string{
				m.Title + ", " + titles[g.store], g.peers[slices.Index(figures, best)].title(),
				fmt.Sprintf("%.2f times its %s", own/best, of), fmt.Sprint(bound, " ", g.ratio), map[bool]string{true: "yes", false: "no"}[met],
			})
		}
	}
	return rows
}
