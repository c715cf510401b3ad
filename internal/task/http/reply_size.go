package http

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/attacca-engine/attacca/internal/task/spool"
)

var errTooLarge = spool.ErrTooLarge

// budget bounds the bytes of each reply, and of all together.
type budget struct {
	maxBytes int64
	shared   spool.Budget
}

func newBudget(maxBytes int64) budget { return budget{maxBytes, spool.NewBudget()} }

// read returns a body, and what gives its share back. The time spent waiting for that is not the server's.
func (b budget) read(ctx context.Context, body io.Reader, watch *progress) (data []byte, release func(), err error) {
	data, release, err = b.shared.Read(ctx, body, b.maxBytes, func() func() {
		watch.suspend()
		return watch.total.restart
	})
	if errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%w (--max-http-response)", err)
	}
	return data, release, err
}
