// Package kindtest lets a test add a task type, as a later release would.
package kindtest

import (
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/kind"
)

// Add puts the made-up outgoing type FAX in the table until the test ends. Nothing may be reading the table meanwhile.
func Add(t *testing.T) {
	before := kind.Table
	t.Cleanup(func() { kind.Table = before })
	kind.Table = append(slices.Clip(before), &kind.Kind{Type: "FAX", Class: kind.Outgoing, Since: kind.Latest() + 1, Form: &kind.Form{
		Title: "Fax", Summary: "Sends a fax", Ref: "fax", Inputs: []kind.Input{{Key: "number", Label: "Number", Required: true}},
	}})
}
