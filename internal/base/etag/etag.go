// Package etag lets an edit say which state of a thing it is based on, so that it cannot overwrite someone else's.
//
// The API puts a request's condition into its context. Whoever stores the thing calls Check inside the
// read-modify-write that does so, which makes the check and the write atomic.
package etag

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// Absent is the tag of what does not exist.
const Absent = ""

// Of returns the tag, with its quotes, of a value that has a JSON form.
func Of(value any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(value); err != nil {
		panic(err)
	}
	return `"` + hex.EncodeToString(hash.Sum(nil)[:16]) + `"`
}

// Condition holds the values of If-Match and If-None-Match. An empty one asks for nothing.
type Condition struct{ Match, NoneMatch string }

type contextKey struct{}

// With returns a context whose edits are bound by the condition.
func With(ctx context.Context, condition Condition) context.Context {
	return context.WithValue(ctx, contextKey{}, condition)
}

// Asked reports whether the context has a condition.
func Asked(ctx context.Context) bool { return ctx.Value(contextKey{}) != nil }

// Check returns a fault.ErrChanged unless the context's condition holds for a thing whose tag is current.
func Check(ctx context.Context, noun, name, current string) error {
	condition, _ := ctx.Value(contextKey{}).(Condition)
	switch {
	case lists(condition.NoneMatch, current):
		return fault.New(fault.ErrChanged, "the %s %.200q exists already", noun, name)
	case condition.Match == "" || lists(condition.Match, current):
		return nil
	case current == Absent:
		return fault.New(fault.ErrChanged, "the %s %.200q has been deleted since it was read", noun, name)
	}
	return fault.New(fault.ErrChanged, "the %s %.200q has been changed since it was read", noun, name)
}

// lists ignores the mark of a weak tag, which a proxy adds when it compresses a reply.
func lists(header, tag string) bool {
	return tag != Absent && slices.ContainsFunc(strings.Split(header, ","), func(given string) bool {
		given = strings.TrimPrefix(strings.TrimSpace(given), "W/")
		return given == "*" || given == tag
	})
}
