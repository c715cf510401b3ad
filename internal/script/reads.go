package script

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// reads is the part of a value that a source can reach: all of it, or some members.
type reads struct {
	Whole   bool              `json:"w,omitempty"`
	Members map[string]*reads `json:"m,omitempty"`
}

func readsEverything() *reads { return &reads{Whole: true} }

// add records that the whole value at path is read.
func (r *reads) add(path []string) {
	for _, key := range path {
		if r.Whole {
			return
		}
		if r.Members == nil {
			r.Members = map[string]*reads{}
		}
		if r.Members[key] == nil {
			r.Members[key] = new(reads)
		}
		r = r.Members[key]
	}
	*r = reads{Whole: true}
}

func (r *reads) encode() []byte {
	encoded, err := json.Marshal(r)
	if err != nil || len(encoded) > minReplyBytes {
		return readsEverything().encode()
	}
	return encoded
}

// project returns value without the members that are not read, and assembles
// no jsonv.Lazy. An object that loses members is never seen whole by the
// script, so the order of what is left does not matter.
func (r *reads) project(value any) any {
	if r.Whole {
		return value
	}
	if _, lazy := value.(jsonv.Lazy); !lazy {
		object, ok := jsonv.AsObject(value)
		if !ok {
			return value
		}
		value = object
	}
	part := jsonv.NewObject()
	for _, key := range slices.Sorted(maps.Keys(r.Members)) { // so that equal inputs are equal bytes
		if member, ok := jsonv.Member(value, key); ok {
			part.Set(key, r.Members[key].project(member))
		}
	}
	return part
}
