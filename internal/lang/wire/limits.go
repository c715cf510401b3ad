package wire

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// Without these limits a body of "{}," or "1," repeated would take up to hundreds of times its size in memory.
// What lies inside payloads does not count.
const (
	// MaxRecords bounds the tasks, definitions, log lines and other typed objects of one document.
	MaxRecords = 300_000
	// MaxKeys bounds the members of its maps, such as labels and domains.
	MaxKeys = 300_000
	// MaxEntries bounds the other entries of its lists, such as ids and reference names.
	MaxEntries = 2_000_000
)

// CheckParts holds the parts of one document to the limits together, for a caller that will Decode each into a T by itself.
// Any other fault of a part is left for that call to find.
func CheckParts[T any](parts []model.Raw) error {
	if surelyWithinLimits(parts...) {
		return nil
	}
	var count tally
	options := count.options()
	for _, part := range parts {
		if _ = unmarshal(part, new(T), options); count.passed != nil {
			return fault.Invalid("%w", count.passed)
		}
	}
	return nil
}

// surelyWithinLimits spares nearly every document the counting. A null can take a record's room too.
func surelyWithinLimits(parts ...model.Raw) bool {
	records, keys, entries := 0, 0, 0
	for _, part := range parts {
		records += bytes.Count(part, []byte("{")) + bytes.Count(part, []byte("null"))
		keys += bytes.Count(part, []byte(":"))
		entries += len(part) / len("1,")
	}
	return records <= MaxRecords && keys <= MaxKeys && entries <= MaxEntries
}

// tally counts what is decoded with its options, and fails the decoding at a limit.
type tally struct {
	records, keys, entries int
	passed                 error
}

func (t *tally) options() json.Options {
	return json.JoinOptions(decodeOptions, json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(t.count), strictReaders, readers)))
}

func (t *tally) count(dec *jsontext.Decoder, into any) error {
	parent, read := dec.StackIndex(dec.StackDepth())
	switch kind := reflect.TypeOf(into).Elem().Kind(); {
	case parent == '{' && read%2 == 0: // of all names, only a map's are decoded into something
		if t.keys++; t.keys > MaxKeys {
			t.passed = fmt.Errorf("the document passes the limit of %d labels, domains and other keys", MaxKeys)
		}
	case kind == reflect.Struct:
		if t.records++; t.records > MaxRecords {
			t.passed = fmt.Errorf("the document passes the limit of %d tasks, definitions and other records", MaxRecords)
		}
	case kind != reflect.Pointer && parent == '[':
		if t.entries++; t.entries > MaxEntries {
			t.passed = fmt.Errorf("the document passes the limit of %d entries in its lists", MaxEntries)
		}
	}
	if t.passed != nil {
		return t.passed
	}
	return errors.ErrUnsupported
}
