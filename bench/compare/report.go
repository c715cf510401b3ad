package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

type report struct {
	Part     string    `json:"part"`
	Machine  machine   `json:"machine"`
	Repeats  int       `json:"repeats"`
	Seconds  float64   `json:"seconds"`
	Measures []measure `json:"measures"`
	Entries  []*entry  `json:"entries"`
}

// entry is the figures of one contender.
type entry struct {
	identity
	ReadySeconds float64            `json:"readySeconds,omitempty"`
	Rest         *rest              `json:"idle,omitempty"`
	Outcomes     map[string]outcome `json:"outcomes"`
}

// outcome has a Median or a Failure, or neither if nothing was measured.
type outcome struct {
	Median  float64        `json:"median,omitempty"`
	Failure string         `json:"failure,omitempty"`
	Results []bench.Result `json:"results"`
}

func (r *report) outcome(server, store string, m measure) outcome {
	if i := slices.IndexFunc(r.Entries, func(e *entry) bool { return e.identity == identity{server, store} }); i >= 0 {
		return r.Entries[i].Outcomes[m.Name]
	}
	return outcome{}
}

// ownFailure is an error for each workload that a server other than Conductor did not finish.
func (r *report) ownFailure() (err error) {
	for _, e := range r.Entries {
		for _, m := range r.Measures {
			if failure := e.Outcomes[m.Name].Failure; failure != "" && e.Server != conductor {
				err = errors.Join(err, fmt.Errorf("%s: %s", e.title(), failure))
			}
		}
	}
	return err
}

func (r *report) write(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	for extension, text := range map[string]string{".json": string(data) + "\n", ".md": r.markdown(), ".svg": r.chart()} {
		if err := os.WriteFile(filepath.Join(dir, r.Part+extension), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// number writes three significant digits, or all whole ones, with commas.
func number(value float64) string {
	if value == 0 {
		return "0"
	}
	if value < 100 {
		return strconv.FormatFloat(value, 'f', min(2-int(math.Floor(math.Log10(value))), 3), 64)
	}
	return message.NewPrinter(language.English).Sprintf("%.0f", value)
}
