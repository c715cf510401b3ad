package definition

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
)

// hide masks the credentials in the JSON of a definition, which a server shows to an admin.
func (k *Kind) hide(data []byte) []byte {
	if k.mask != nil {
		return k.mask(data)
	}
	return conceal.JSON(data)
}

// unmask gives d the credentials that it leaves to the stored definition, which may be nil. It fails if that has none.
func (d *Definition) unmask(stored *Definition) error {
	if !bytes.Contains(d.written, []byte(conceal.Stars)) {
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
	if err != nil {
		return err
	}
	whole, err := d.Kind.Decode(restored)
	if err == nil {
		d.Value = whole.Value
	}
	return err
}

var credentialKey = regexp.MustCompile(`(?i)^(?:(?:proxy-)?authorization|(?:x-)?api[-_]?key|password|(?:client[-_]?)?secret|access[-_]?token)$`)

// SpeltCredential names a member of a payload that looks like a credential, or returns "". A server shows those to every viewer.
func (d *Definition) SpeltCredential() (key string) {
	jsonv.AnyLeaf(d.Kind.hide(d.written), nil, func(name, value []byte) bool {
		if text := string(value); credentialKey.Match(name) && len(text) >= 8 && !strings.Contains(text, "${") {
			key = string(name)
		}
		return key != ""
	})
	return key
}
