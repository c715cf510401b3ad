package script

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/eval"
)

// maxMessageRunes keeps a thrown payload out of reasons and logs.
const maxMessageRunes = 2000

func failure(kind eval.ErrorKind, format string, args ...any) *eval.Error {
	return &eval.Error{Kind: kind, Message: shorten(fmt.Sprintf(format, args...))}
}

func shorten(message string) string { return fmt.Sprintf("%.*s", maxMessageRunes, message) }

// The limits that a zero field of Options stands for.
const (
	DefaultTimeout        = 4 * time.Second
	DefaultMemoryBytes    = 256 << 20
	DefaultMaxResultBytes = 16 << 20
)

// minMemoryBytes is what a child needs to hold its caches and still run a script.
const minMemoryBytes = 64 << 20

// Options are a Pool's limits. The zero value is ready to use.
type Options struct {
	// Timeout bounds one evaluation. Waiting for a process does not count.
	Timeout time.Duration
	// MemoryBytes bounds each child. It is at least 64 MiB.
	MemoryBytes int64
	// MaxResultBytes bounds a result's JSON.
	MaxResultBytes int
	// Processes bounds the evaluations that run at once, besides two checks. It is at least 2, and
	// by default two for each core, from 8 to 32.
	Processes int
	// Python is the interpreter's path. Without it, Python is refused.
	Python string
	// Now, unless nil, is a test's clock in milliseconds, which all scripts but Python's read in place of the real one.
	Now func() int64
}

func (o Options) withDefaults() Options {
	o.Timeout = cmp.Or(max(o.Timeout, 0), DefaultTimeout)
	o.MemoryBytes = max(cmp.Or(o.MemoryBytes, DefaultMemoryBytes), minMemoryBytes)
	o.MaxResultBytes = cmp.Or(max(o.MaxResultBytes, 0), DefaultMaxResultBytes)
	o.Processes = max(cmp.Or(o.Processes, min(max(2*runtime.GOMAXPROCS(0), 8), 32)), 2)
	return o
}

// limits is the part of Options that a child is told.
type limits struct {
	Timeout        time.Duration
	MemoryBytes    int64
	MaxResultBytes int
}

func (o Options) limits() limits { return limits{o.Timeout, o.MemoryBytes, o.MaxResultBytes} }

// program identifies a source in caches and queues.
type program struct {
	language eval.Language
	source   string
}

// bytes is what a program costs a cache. The fixed part makes tiny sources count.
func (p program) bytes() int { return 256 + len(p.source) }
