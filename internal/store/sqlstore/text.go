package sqlstore

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// MaxNameBytes bounds names, references and queues, so that any two fit in one of PostgreSQL's index entries.
const MaxNameBytes = 1200

// storable reports whether every database can hold the text.
func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

func indexable(name string) bool { return len(name) <= MaxNameBytes && storable(name) }

// handle stands in for text of any kind that is only ever compared for equality.
func handle(text string) string {
	if len(text) < 2*sha256.Size && storable(text) {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// textCheck keeps the first text that some database could not hold. All refuse it, so that data can move between them.
type textCheck struct{ err error }

func (c *textCheck) text(what, text string) {
	if c.err == nil && !storable(text) {
		c.err = fault.Invalid("the %s %.60q must be UTF-8 text without a NUL character", what, text)
	}
}

func (c *textCheck) name(what, name string) {
	if c.err == nil && len(name) > MaxNameBytes {
		c.err = fault.Invalid("the %s %.60q is longer than the limit of %d bytes", what, name, MaxNameBytes)
	}
	c.text(what, name)
}

func (c *textCheck) change(change *state.Change) {
	if run := change.After; run != nil {
		c.name("workflow id", run.ID)
		c.name("workflow name", run.Name)
		c.name("parent id", run.ParentID)
		c.text("correlation id", run.CorrelationID)
		c.text("idempotency key", run.IdempotencyKey)
		c.text("classifier", run.Classifier)
	}
	for _, item := range change.Items {
		c.name("id", item.ID)
		c.name("name", item.List)
	}
	for _, tag := range change.Tags {
		c.name("name", tag.Name)
		c.name("value of "+tag.Name, tag.Text)
	}
	for _, write := range change.Tasks {
		if task := write.After; task != nil {
			c.name("task reference", task.Ref)
			c.name("task type", task.Type)
			c.text("task name", task.DefName)
			c.text("workflow name", task.Workflow)
		}
		if work := write.Work; work != nil {
			c.name("queue", work.Queue)
			c.name("task name", work.Limit.Name)
		}
	}
}

// quoted lists constants of an enumeration, never users' text, as SQL literals that can match a partial index.
func quoted[T ~string](values []T) string {
	return strings.Join(slice.Map(values, func(value T) string { return "'" + string(value) + "'" }), ", ")
}

// Placeholders returns "$1, $2" and so on up to count.
func Placeholders(count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = "$" + strconv.Itoa(i+1)
	}
	return strings.Join(list, ", ")
}

// limitTo spells a LIMIT that does not make SQLite plan the statement again for every value.
func limitTo(parameter string) string { return " LIMIT CAST(" + parameter + " AS BIGINT)" }
