package definition

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/cli/document"
)

// Severity says what a finding means for its definition.
type Severity string

// The severities.
const (
	// Error keeps a definition from being saved.
	Error Severity = "error"
	// Warning is a likely mistake.
	Warning Severity = "warning"
	// Difference is something that behaves otherwise than on Conductor.
	Difference Severity = "difference"
)

// Finding is a remark on one place of a definition.
type Finding struct {
	Severity   Severity `json:"severity"`
	File       string   `json:"file,omitzero"`
	Line       int      `json:"line,omitzero"`
	Column     int      `json:"column,omitzero"`
	Definition string   `json:"definition,omitzero"`
	Path       string   `json:"path,omitzero"`
	Message    string   `json:"message"`
}

// String has the form of a compiler's message, which editors can follow.
func (f Finding) String() string {
	text := f.Message
	if f.Path != "" {
		text = f.Path + ": " + text
	}
	text = fmt.Sprintf("%s: %s", f.Severity, text)
	switch {
	case f.File != "":
		return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, text)
	case f.Definition != "":
		return f.Definition + ": " + text
	default:
		return text
	}
}

func (d *Definition) finding(severity Severity, path, message string) Finding {
	finding := Finding{Severity: severity, Definition: d.String(), Path: path, Message: message}
	if d.Source != nil {
		at := d.Source.Locate(path)
		finding.File, finding.Line, finding.Column = d.Source.File, at.Line, at.Column
	}
	return finding
}

// FindingsOf lists the faults in an error from Load.
func FindingsOf(err error) []Finding {
	joined, ok := err.(interface{ Unwrap() []error }) //nolint:errorlint // Load returns the join itself
	if !ok {
		return nil
	}
	var findings []Finding
	for _, fault := range joined.Unwrap() {
		finding := Finding{Severity: Error, Message: fault.Error()}
		if at, ok := errors.AsType[*document.Error](fault); ok {
			finding.File, finding.Line, finding.Column, finding.Message = at.File, at.Line, at.Column, at.Cause.Error()
		}
		findings = append(findings, finding)
	}
	return findings
}

// CountOf counts the findings of one severity.
func CountOf(findings []Finding, severity Severity) int {
	count := 0
	for _, finding := range findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}
