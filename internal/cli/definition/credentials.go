package definition

import (
	"bytes"

	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// hidden returns the JSON without stamps, and with its credentials masked. A server shows those to an admin.
func (d *Definition) hidden() ([]byte, error) {
	value := d.Kind.unstamped(d.Value)
	if d.Kind.mask != nil {
		value = d.Kind.mask(value)
	}
	data, err := wire.Encode(value)
	return conceal.JSON(data), err
}

// unmask gives d the credentials that it leaves to the stored definition, which may be nil. It fails if that has none.
func (d *Definition) unmask(stored *Definition) error {
	if d.Kind.mask != nil || !bytes.Contains(d.written, []byte(conceal.Stars)) {
		return nil
	}
	given, err := wire.Encode(d.Value)
	old := []byte("{}")
	if err == nil && stored != nil {
		old, err = wire.Encode(stored.Value)
	}
	if err != nil {
		return err
	}
	restored, err := conceal.Restore(given, old)
	if err == nil {
		restored, err = restorePayloads(restored, old)
	}
	if err != nil {
		return err
	}
	whole, err := d.Kind.Decode(restored)
	if err == nil {
		d.Value = whole.Value
	}
	return err
}

// dummy has the form that the strictest verifier asks of a key.
const dummy = "whsec_ZHVtbXlkdW1teWR1bW15ZHVtbXlkdW1teWR1bW15"

// WithDummyCredentials fills in the credentials that an export has masked, for a server that sends nothing.
func WithDummyCredentials(definitions []*Definition) []*Definition {
	for _, d := range definitions {
		if webhook, ok := d.Value.(*model.Webhook); ok {
			mapKeys(webhook, func(string, string) string { return dummy })
		} else if stored, err := d.Kind.Decode(bytes.ReplaceAll(d.written, []byte(conceal.Stars), []byte(dummy))); err == nil && d.unmask(stored) == nil {
			d.written, _ = wire.Encode(d.Value)
		}
	}
	return definitions
}
