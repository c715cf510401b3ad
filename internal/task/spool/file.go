package spool

import (
	"bytes"
	"errors"
	"io"
	"os"

	"golang.org/x/sync/semaphore"
)

var errNoRoom = errors.New("there is no room for a temporary file")

// file is a temporary file that loses nothing: it keeps the write that it has to refuse.
type file struct {
	room    *semaphore.Weighted
	temp    *os.File
	size    int64
	refused []byte
}

func (f *file) Write(data []byte) (int, error) {
	if size := int64(len(data)); f.room.TryAcquire(size) {
		if f.append(data) == nil {
			f.size += size
			return len(data), nil
		}
		f.room.Release(size)
	}
	f.refused = bytes.Clone(data)
	return 0, errNoRoom
}

func (f *file) append(data []byte) (err error) {
	if f.temp == nil {
		if f.temp, err = os.CreateTemp("", "attacca-reply-"); err != nil {
			return err
		}
		_ = os.Remove(f.temp.Name()) // so that not even a crash leaves it behind
	}
	_, err = f.temp.Write(data)
	return err
}

func (f *file) contents() io.Reader {
	return io.MultiReader(io.NewSectionReader(f.temp, 0, f.size), bytes.NewReader(f.refused))
}

func (f *file) close() {
	f.room.Release(f.size)
	if f.temp != nil {
		_ = f.temp.Close()
		_ = os.Remove(f.temp.Name()) // Windows removes no open file
	}
}
