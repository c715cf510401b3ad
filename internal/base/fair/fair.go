// Package fair shares a number of slots among those who want them: between namespaces first, and then between the keys
// of each namespace.
//
// Those who wait take turns. A key that begins to wait joins the end of its namespace's round, so it is served within
// one round however long the others' backlogs are. Within a key, the first to come is served first.
//
// Turns alone do not help a newcomer while every slot is held for minutes. So slots that are made by [NewReserving]
// also bound each namespace and each key by a share of what the others leave.
//
// The package has no clock and no goroutine, so equal calls give an equal order.
package fair

import "context"

// Party is who wants a slot.
type Party struct {
	Namespace string
	Key       int64
}

type partyKey struct{}

// WithParty returns a context whose work is done in a party's turn.
func WithParty(ctx context.Context, party Party) context.Context {
	return context.WithValue(ctx, partyKey{}, party)
}

// PartyIn returns the party of [WithParty], or the zero Party.
func PartyIn(ctx context.Context) Party {
	party, _ := ctx.Value(partyKey{}).(Party)
	return party
}
