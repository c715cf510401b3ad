package namespace

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// ListEntry is where the default namespace's store has the records.
var ListEntry = state.EntryRef{Kind: "access", ID: "namespaces"}

type phase string

const (
	inUse    phase = ""
	creating phase = "creating"
	removing phase = "removing"
)

// Record is a namespace as it is stored. Its JSON is a storage format.
type Record struct {
	model.Namespace
	// Store names its store, and is empty for the default namespace. No name is used twice,
	// so whoever has missed a deletion cannot touch the next namespace of the same name.
	Store string `json:"store,omitzero"`
	Phase phase  `json:"phase,omitzero"`
	// Since is when the phase began.
	Since int64 `json:"since,omitzero"`
	// Updated is when the settings were last replaced.
	Updated int64 `json:"updated,omitzero"`
}

// NewRecord returns the record of a namespace that is to get a new store.
func NewRecord(settings model.Namespace) Record {
	return Record{Namespace: settings, Store: settings.Name + "_" + strings.ToLower(rand.Text()[:8])}
}

// StoreName is the name by which a store.Set knows its store.
func (r Record) StoreName() string { return cmp.Or(r.Store, r.Name) }

// records are sorted by name, and include the default namespace.
type records []Record

func (r records) search(name string) (at int, found bool) {
	return slices.BinarySearchFunc(r, name, func(record Record, name string) int { return strings.Compare(record.Name, name) })
}

func (r records) find(name string) *Record {
	if at, found := r.search(name); found {
		return &r[at]
	}
	return nil
}

func (r records) inUse() []Record {
	return slices.DeleteFunc(slices.Clone(r), func(record Record) bool { return record.Phase != inUse })
}

func recordsIn(body []byte) (list records, err error) {
	if len(body) == 0 {
		return records{{Namespace: model.Namespace{Name: model.DefaultNamespace}}}, nil
	}
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, fmt.Errorf("the stored list of namespaces is damaged: %w", err)
	}
	if len(list) == 0 || slices.ContainsFunc(list, func(record Record) bool { return !ValidName(record.Name) }) {
		return nil, errors.New("the stored list of namespaces is damaged")
	}
	return list, nil
}

// InUseIn returns the namespaces in the body of ListEntry, which is empty if there is none.
func InUseIn(body []byte) ([]Record, error) {
	list, err := recordsIn(body)
	return list.inUse(), err
}

// Pick returns the records with some names, or all if none is given. The default namespace comes first.
func Pick(all []Record, names []string) (picked []Record, err error) {
	for _, name := range names {
		if !slices.Contains(Names(all), name) {
			return nil, fmt.Errorf("there is no namespace %.100q, only %s", name, strings.Join(Names(all), ", "))
		}
	}
	for _, record := range all {
		switch {
		case len(names) > 0 && !slices.Contains(names, record.Name):
		case record.Name == model.DefaultNamespace:
			picked = slices.Insert(picked, 0, record)
		default:
			picked = append(picked, record)
		}
	}
	if picked == nil {
		return nil, errors.New("there is no namespace")
	}
	return picked, nil
}

// Names returns those of some records.
func Names(all []Record) []string {
	return slice.Map(all, func(record Record) string { return record.Name })
}
