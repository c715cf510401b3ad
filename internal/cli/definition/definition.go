// Package definition finds definitions in files, tells their kinds apart by
// shape, checks them, and compares them with what a server holds.
package definition

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/cli/api"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/wire"
)

// Definition is one workflow or task definition.
type Definition struct {
	Kind    *Kind
	Name    string
	Version *int // nil for a kind without versions
	// Value is a pointer to the kind's model type.
	Value any
	// Source is nil for a definition that came from a server.
	Source *document.Document
}

// Decode reads one definition of the kind.
func (k *Kind) Decode(data []byte) (*Definition, error) {
	value := k.empty()
	if err := wire.DecodeStored(data, value); err != nil {
		return nil, err
	}
	name, version := k.identify(value)
	return &Definition{Kind: k, Name: name, Version: version, Value: value}, nil
}

// String is unique to what a server stores the definition as.
func (d *Definition) String() string {
	if d.Version == nil {
		return fmt.Sprintf("%s %q", d.Kind.Noun, d.Name)
	}
	return fmt.Sprintf("%s %q version %d", d.Kind.Noun, d.Name, *d.Version)
}

// Save creates or replaces the definition on a server.
func (d *Definition) Save(ctx context.Context, client *api.Client) error {
	_, err := client.Do(ctx, d.Kind.save(d.Value))
	return d.locate(err)
}

// locate points a server's refusal at the lines that caused it.
func (d *Definition) locate(err error) error {
	if err == nil {
		return nil
	}
	refusal, ok := errors.AsType[*api.Refusal](err)
	if !ok || d.Source == nil || len(refusal.Violations) == 0 {
		return fmt.Errorf("%s: %w", d, err)
	}
	faults := make([]error, len(refusal.Violations))
	for i, violation := range refusal.Violations {
		faults[i] = d.Source.Errorf(violation.Path, "%s: %s", violation.Path, violation.Message)
	}
	return errors.Join(faults...)
}
