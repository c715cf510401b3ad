package fault

import "sync/atomic"

// MaxReplyBytes bounds what one request reads or renders.
const MaxReplyBytes = 512 << 20

// ErrReplyTooLarge refuses a request that would pass MaxReplyBytes.
var ErrReplyTooLarge = New(ErrTooLarge,
	"the reply would be larger than the limit of %d MB: ask for fewer results, or for a workflow without its tasks and then for pages of them",
	MaxReplyBytes>>20)

// Budget counts the bytes of one reply. It is safe for concurrent use.
type Budget struct{ spent atomic.Int64 }

// Spend fails with ErrReplyTooLarge once the total has passed the limit.
func (b *Budget) Spend(bytes int) error {
	if b.spent.Add(int64(bytes)) > MaxReplyBytes {
		return ErrReplyTooLarge
	}
	return nil
}
