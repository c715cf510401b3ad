package suite

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
)

type junitCounts struct {
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Time     junitSeconds `xml:"time,attr"`
}

type junitSeconds float64

func (s junitSeconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Time    junitSeconds  `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report that CI systems read, with a suite for each file.
func JUnit(results []Result) ([]byte, error) {
	var all junitSuites
	for i, result := range results {
		if i == 0 || result.File != results[i-1].File {
			all.Suites = append(all.Suites, &junitSuite{Name: result.File})
		}
		file, test := all.Suites[len(all.Suites)-1], junitCase{Name: result.Name, Class: result.File, File: result.File, Time: junitSeconds(result.Seconds)}
		if texts := slice.Map(result.Problems, (*Problem).Error); len(texts) > 0 {
			test.Failure = &junitFailure{Message: strings.Join(strings.Fields(texts[0]), " "), Text: strings.Join(texts, "\n")}
		}
		file.Cases = append(file.Cases, test)
		for _, counts := range []*junitCounts{&all.junitCounts, &file.junitCounts} {
			counts.Tests, counts.Failures, counts.Time = counts.Tests+1, counts.Failures+min(len(result.Problems), 1), counts.Time+test.Time
		}
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}
