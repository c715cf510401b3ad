package brokers

import (
	"context"
	"sync"

	"github.com/attacca-engine/attacca/internal/broker"
)

// consumerOf handles the messages of other destinations too, should a provider hand it any.
func consumerOf(destination string, handle broker.Handler) broker.Consumer {
	return broker.Consumer{
		Handle: handle, Report: func(error) {}, Notes: notes{destination},
		For: func(other string) broker.Consumer { return consumerOf(other, handle) },
	}
}

var allNotes sync.Map

// notes stands for the store, which the consumers of one destination share.
type notes struct{ destination string }

func (n notes) Get(_ context.Context, key string) (string, error) {
	value, _ := allNotes.Load([2]string{n.destination, key})
	text, _ := value.(string)
	return text, nil
}

func (n notes) Set(_ context.Context, key, value string) error {
	allNotes.Store([2]string{n.destination, key}, value)
	return nil
}

func (n notes) Keep(_ context.Context, key, value string) (string, error) {
	kept, _ := allNotes.LoadOrStore([2]string{n.destination, key}, value)
	return kept.(string), nil
}
