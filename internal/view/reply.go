package view

import (
	"io"

	"github.com/attacca-engine/attacca/model"
)

// Reply takes JSON as it is made. A method that fails before its first Write has written nothing;
// after that, the reply cannot be finished.
type Reply interface {
	io.Writer
	// HidesCredentials reports whether the reader may not see those of callbacks, as package conceal finds them.
	HidesCredentials() bool
	// ReserveRows waits until the node has memory for the rows of a read, and returns what gives it back.
	ReserveRows(bytes int) (release func(), err error)
	// ReservePayload does the same for one large payload. Rows may be reserved meanwhile, but not the other way round.
	ReservePayload(bytes int) (release func(), err error)
}

// Unmetered is a Reply that hides nothing and never waits for memory.
type Unmetered struct{ io.Writer }

// HidesCredentials implements Reply.
func (Unmetered) HidesCredentials() bool { return false }

// ReserveRows implements Reply.
func (Unmetered) ReserveRows(int) (func(), error) { return func() {}, nil }

// ReservePayload implements Reply.
func (Unmetered) ReservePayload(int) (func(), error) { return func() {}, nil }

// List writes the elements of a JSON list to a Reply, with commas between them. The brackets are the caller's to write.
type List struct {
	Reply
	Count, Bytes int
	// begun is true once the present element has some bytes.
	begun bool
}

// Write implements Reply. It adds to the present element.
func (l *List) Write(data []byte) (int, error) {
	if !l.begun {
		l.begun = true
		l.Count++
		if l.Count > 1 {
			if _, err := io.WriteString(l.Reply, ","); err != nil {
				return 0, err
			}
		}
	}
	l.Bytes += len(data)
	return l.Reply.Write(data)
}

// Add writes whole elements.
func (l *List) Add(elements ...model.Raw) error {
	for _, element := range elements {
		l.begun = false
		if _, err := l.Write(element); err != nil {
			return err
		}
	}
	return nil
}

// AddWritten takes what write writes to the list as one element. One that has not begun leaves no trace.
func (l *List) AddWritten(write func() error) (begun bool, err error) {
	l.begun = false
	err = write()
	return l.begun, err
}
