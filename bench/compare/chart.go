package main

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

const (
	chartWidth, labelWidth, longestBar = 720, 170, 470
	headHeight, rowHeight, panelGap    = 26, 21, 18

	// The chart has no background, and its mid-tones have enough contrast with both white and near-black.
	ink = "#747d88"
)

var colours = map[string]string{floor: ink, attacca: "#2f81f7", conductor: "#d9822b", dbos: "#2da44e", restate: "#a371f7"}

// chart draws a panel of bars for each measure, each on a linear scale of its own.
func (r *report) chart() string {
	var body strings.Builder
	y := 0
	for _, m := range r.Measures {
		entries := slices.DeleteFunc(slices.Clone(r.Entries), func(e *entry) bool { return e.Outcomes[m.Name].text() == "" })
		if len(entries) == 0 {
			continue
		}
		most, better := 0.0, "more"
		for _, e := range entries {
			most = max(most, e.Outcomes[m.Name].Median)
		}
		if m.Latency {
			better = "less"
		}
		fmt.Fprintf(&body, `<text x="0" y="%d" font-size="15" font-weight="700">%s <tspan font-size="13" font-weight="400">(%s; %s is better)</tspan></text>`+"\n",
			y+16, html.EscapeString(m.Title), html.EscapeString(m.Unit), better)
		y += headHeight
		for _, e := range entries {
			o, length := e.Outcomes[m.Name], 0.0
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-8, y+12, e.title())
			if o.Median > 0 {
				length = max(longestBar*o.Median/most, 1.5)
				fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.1f" height="15" fill="%s"/>`, labelWidth, y, length, colours[e.Server])
			}
			fmt.Fprintf(&body, `<text x="%.1f" y="%d" font-weight="700">%s</text>`+"\n", labelWidth+length+6, y+12, o.text())
			y += rowHeight
		}
		y += panelGap
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="system-ui, sans-serif" font-size="13" fill="%s">`+"\n<title>Servers compared on each workload</title>\n%s</svg>\n",
		chartWidth, max(y-panelGap, 1), ink, body.String())
}
