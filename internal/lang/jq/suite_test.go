package jq

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// TestSuitesOfJQ scores the files of jq's own tests, in the directory that ATTACCA_TEST_JQ_SUITES names.
// It fails if fewer pass than docs/reference/scripts.md says, and with -v lists the cases that do not.
func TestSuitesOfJQ(t *testing.T) {
	directory := os.Getenv("ATTACCA_TEST_JQ_SUITES")
	if directory == "" {
		testenv.Skip(t, "set ATTACCA_TEST_JQ_SUITES to the tests directory of jq 1.8.2")
	}
	for name, least := range map[string]int{"jq.test": 498, "man.test": 225, "onig.test": 46} {
		data, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			t.Fatal(err)
		}
		passed, cases := 0, suiteCases(string(data))
		for _, lines := range cases {
			if got, ok := runSuiteCase(lines); ok {
				passed++
			} else {
				t.Logf("%.600s\n  got %.300s", strings.Join(lines, "\n"), got)
			}
		}
		if t.Logf("%s: %d of %d", name, passed, len(cases)); passed < least {
			t.Errorf("%s: want at least %d", name, least)
		}
	}
}

// suiteCases splits a file at blank lines. A case is a query, an input and the outputs, or else %%FAIL and a query.
func suiteCases(text string) (cases [][]string) {
	for _, block := range regexp.MustCompile(`\n\s*\n`).Split(text, -1) {
		lines := slices.DeleteFunc(strings.Split(block, "\n"), func(line string) bool { return line == "" || line[0] == '#' })
		if len(lines) > 0 {
			cases = append(cases, lines)
		}
	}
	return cases
}

// runSuiteCase judges as jq's own runner does, which lets an error follow the outputs. The text of a refusal is not compared.
func runSuiteCase(lines []string) (got string, ok bool) {
	if strings.HasPrefix(lines[0], "%%FAIL") {
		query, err := Compile(lines[1])
		return "no error", err != nil || len(query.Flaws()) > 0
	}
	query, queryErr := Compile(lines[0])
	input, inputErr := jsonv.Decode([]byte(strings.TrimPrefix(lines[1], "\uFEFF")))
	want, wantErr := jsonv.Decode([]byte("[" + strings.Join(lines[2:], ",") + "]"))
	if err := errors.Join(queryErr, inputErr, wantErr); err != nil {
		return err.Error(), false
	}
	outputs, err := query.root.collect(nil, input)
	written, _ := jsonv.Decode([]byte(toJSON(outputs)))
	return fmt.Sprint(toJSON(outputs), err), equal(written, want)
}
