package main

import (
	"fmt"
	"slices"
	"strings"
)

const unfinished = "did not finish"

func (r *report) markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d cores of %s, %s. An fsync takes %s ms. Each workload's figure is the median of %d.\n\n",
		r.Machine.Cores, r.Machine.Processor, r.Machine.Go, number(r.Machine.FsyncMillis), r.Repeats)
	writeTable(&text, r.figures())
	if standings := r.standings(); len(standings) > 1 {
		writeTable(&text, standings)
	}
	if ratios, borrowed := r.ratios(); len(ratios) > 1 {
		writeTable(&text, ratios)
		if borrowed {
			text.WriteString("† Against Conductor on PostgreSQL, since it did not finish on SQLite.\n\n")
		}
	}
	for _, e := range r.Entries {
		for _, m := range r.Measures {
			if failure := e.Outcomes[m.Name].Failure; failure != "" {
				fmt.Fprintf(&text, "- %s, %s %s: `%.200s`\n", e.title(), unfinished, m.Name, strings.Join(strings.Fields(strings.ReplaceAll(failure, "`", "'")), " "))
			}
		}
	}
	return strings.TrimSpace(text.String()) + "\n"
}

func writeTable(text *strings.Builder, rows [][]string) {
	rule := append([]string{"---"}, slices.Repeat([]string{"--:"}, len(rows[0])-1)...)
	for _, row := range slices.Insert(rows, 1, rule) {
		fmt.Fprintf(text, "| %s |\n", strings.Join(row, " | "))
	}
	text.WriteString("\n")
}

func (r *report) figures() (rows [][]string) {
	add := func(title string, cell func(*entry) string) {
		row := []string{title}
		for _, e := range r.Entries {
			row = append(row, cell(e))
		}
		rows = append(rows, row)
	}
	add("", func(e *entry) string { return e.title() })
	for _, m := range r.Measures {
		add(m.Title+", "+m.Unit, func(e *entry) string { return e.Outcomes[m.Name].text() })
	}
	if r.Part == sdk {
		return rows
	}
	add("Duplicate deliveries", func(e *entry) string {
		count := 0
		for _, o := range e.Outcomes {
			for _, result := range o.Results {
				count += result.Duplicates
			}
		}
		return fmt.Sprint(count)
	})
	add("Ready after, s", func(e *entry) string { return number(e.ReadySeconds) })
	atRest := func(figure func(*rest) float64) func(*entry) string {
		return func(e *entry) string {
			if e.Rest == nil {
				return ""
			}
			return number(figure(e.Rest))
		}
	}
	add("Idle memory, MB", atRest(func(r *rest) float64 { return r.Megabytes }))
	add("Idle CPU, % of a core", atRest(func(r *rest) float64 { return r.CorePercent }))
	return rows
}

func (o outcome) text() string {
	switch {
	case o.Failure != "":
		return unfinished
	case o.Median == 0:
		return ""
	}
	return number(o.Median)
}

// ratios sets Attacca on each store against the others. It reports whether a figure on PostgreSQL had to stand in.
func (r *report) ratios() (rows [][]string, borrowed bool) {
	rows = [][]string{{"Attacca", "Times as fast as Conductor", "Against the floor"}}
	for _, m := range r.Measures {
		for _, store := range []string{sqlite, postgres} {
			own, peer, mark := r.outcome(attacca, store, m).Median, r.outcome(conductor, store, m), ""
			if peer.Failure != "" {
				peer, mark = r.outcome(conductor, postgres, m), " †"
			}
			least := r.outcome(floor, "", m).Median
			if own == 0 || peer.Median == 0 && least == 0 {
				continue
			}
			lead, share := own/peer.Median, fmt.Sprintf("%.0f%% of its rate", 100*own/least)
			if m.Latency {
				lead, share = peer.Median/own, fmt.Sprintf("%.1f times its time", own/least)
			}
			row := []string{m.Title + ", " + titles[store], "", ""}
			if peer.Median != 0 {
				row[1], borrowed = number(lead)+mark, borrowed || mark != ""
			}
			if least != 0 {
				row[2] = share
			}
			rows = append(rows, row)
		}
	}
	return rows, borrowed
}
