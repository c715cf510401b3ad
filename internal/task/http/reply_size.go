package http

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/semaphore"
)

const (
	// smallReplyBytes is what each call may hold without asking.
	smallReplyBytes = 32 << 10
	// memoryBudget is shared by larger replies, from when they are read until they are stored. One that is larger still goes alone.
	memoryBudget = 16 << 20
	spoolBudget  = 2 << 30
)

// budget bounds the bytes of replies. A large one is received into a temporary file, and only then waits for its share of memory.
// So its server is not kept waiting, and a reply that trickles holds up no other.
type budget struct {
	maxBytes      int64
	memory, spool *semaphore.Weighted
}

func newBudget(maxBytes int64) budget {
	return budget{maxBytes, semaphore.NewWeighted(memoryBudget), semaphore.NewWeighted(spoolBudget)}
}

// read returns a body, and what gives its share back. The time spent waiting for that is not the server's.
func (b budget) read(ctx context.Context, body io.Reader, watch *progress) (data []byte, release func(), err error) {
	body = &boundedReader{body, b.maxBytes, b.maxBytes}
	data, err = io.ReadAll(io.LimitReader(body, smallReplyBytes))
	if err != nil || len(data) < smallReplyBytes {
		return data, nil, err
	}
	file := &spool{room: b.spool}
	defer file.close()
	size := b.maxBytes // unless the file takes all of it
	if _, err = io.Copy(file, io.MultiReader(bytes.NewReader(data), body)); err == nil {
		size, body = file.size, bytes.NewReader(nil)
	} else if !errors.Is(err, errNoSpool) {
		return nil, nil, err
	}
	watch.suspend()
	share := min(size, memoryBudget)
	if err := b.memory.Acquire(ctx, share); err != nil {
		return nil, nil, err
	}
	watch.total.restart()
	whole := bytes.NewBuffer(make([]byte, 0, file.size+bytes.MinRead))
	if _, err := whole.ReadFrom(io.MultiReader(file.contents(), body)); err != nil {
		b.memory.Release(share)
		return nil, nil, err
	}
	return whole.Bytes(), func() { b.memory.Release(share) }, nil
}

var errTooLarge = errors.New("its body is larger than the limit")

type boundedReader struct {
	io.Reader
	left, limit int64
}

func (r *boundedReader) Read(data []byte) (int, error) {
	n, err := r.Reader.Read(data)
	r.left -= int64(n)
	if r.left < 0 {
		return 0, fmt.Errorf("%w of %d bytes (--max-http-response)", errTooLarge, r.limit)
	}
	return n, err
}

var errNoSpool = errors.New("there is no room for a temporary file")

// spool is a temporary file that loses nothing: it keeps the write that it has to refuse.
type spool struct {
	room    *semaphore.Weighted
	file    *os.File
	size    int64
	refused []byte
}

func (s *spool) Write(data []byte) (int, error) {
	if size := int64(len(data)); s.room.TryAcquire(size) {
		if s.append(data) == nil {
			s.size += size
			return len(data), nil
		}
		s.room.Release(size)
	}
	s.refused = bytes.Clone(data)
	return 0, errNoSpool
}

func (s *spool) append(data []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "attacca-reply-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that not even a crash leaves it behind
	}
	_, err = s.file.Write(data)
	return err
}

func (s *spool) contents() io.Reader {
	return io.MultiReader(io.NewSectionReader(s.file, 0, s.size), bytes.NewReader(s.refused))
}

func (s *spool) close() {
	s.room.Release(s.size)
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name()) // Windows removes no open file
	}
}
