// Package spool bounds the memory that the replies to outgoing calls take together.
//
// A large reply is received into a temporary file, and only then waits for its share of memory.
// So its server is not kept waiting, and a reply that trickles holds up no other.
package spool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/semaphore"
)

const (
	// smallBytes is what each call may hold without asking.
	smallBytes = 32 << 10
	// MemoryBytes are shared by larger replies, from when they are read until they are stored. One that is larger still goes alone.
	MemoryBytes = 16 << 20
	diskBytes   = 2 << 30
)

// ErrTooLarge is the error for a body that passes its own limit.
var ErrTooLarge = errors.New("its body is larger than the limit")

// Budget is shared by many calls.
type Budget struct{ memory, disk *semaphore.Weighted }

// NewBudget returns one that is unused.
func NewBudget() Budget {
	return Budget{semaphore.NewWeighted(MemoryBytes), semaphore.NewWeighted(diskBytes)}
}

// Read returns a body, and what gives its memory back, which is nil for a small one.
// It calls beginWait before it waits for memory, and the function that this returns afterwards.
func (b Budget) Read(ctx context.Context, body io.Reader, maxBytes int64, beginWait func() (endWait func())) (data []byte, release func(), err error) {
	body = &boundedReader{body, maxBytes, maxBytes}
	data, err = io.ReadAll(io.LimitReader(body, smallBytes))
	if err != nil || len(data) < smallBytes {
		return data, nil, err
	}
	received := &file{room: b.disk}
	defer received.close()
	size := maxBytes // unless the file takes all of it
	if _, err = io.Copy(received, io.MultiReader(bytes.NewReader(data), body)); err == nil {
		size, body = received.size, bytes.NewReader(nil)
	} else if !errors.Is(err, errNoRoom) {
		return nil, nil, err
	}
	endWait := beginWait()
	share := min(size, MemoryBytes)
	if err := b.memory.Acquire(ctx, share); err != nil {
		return nil, nil, err
	}
	endWait()
	whole := bytes.NewBuffer(make([]byte, 0, received.size+bytes.MinRead))
	if _, err := whole.ReadFrom(io.MultiReader(received.contents(), body)); err != nil {
		b.memory.Release(share)
		return nil, nil, err
	}
	return whole.Bytes(), func() { b.memory.Release(share) }, nil
}

type boundedReader struct {
	io.Reader
	left, limit int64
}

func (r *boundedReader) Read(data []byte) (int, error) {
	n, err := r.Reader.Read(data)
	r.left -= int64(n)
	if r.left < 0 {
		return 0, fmt.Errorf("%w of %d bytes", ErrTooLarge, r.limit)
	}
	return n, err
}
