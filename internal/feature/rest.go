package feature

import (
	"context"
	"time"
)

// maxLateness bounds how much later than usual an idle namespace deletes what has grown old.
const maxLateness = time.Hour

// Rest is the pause of a loop that looks for what others have written. It lasts for interval, and then for as long as
// calm, which the loop took from Calm before it looked. wake, which may be nil, cuts it short.
func (h *Host) Rest(ctx, calm context.Context, wake <-chan struct{}, interval time.Duration) {
	if !h.Wait(ctx, wake, interval) && calm.Err() == nil {
		h.Wait(calm, wake, 0)
	}
}

// Linger follows the pause of a loop that deletes things of an age. While calm lasts, which the loop took before that pause,
// it waits up to a hundredth of the age more. Chance spreads the namespaces over that time.
func (h *Host) Linger(calm context.Context, age time.Duration) {
	if most := min(age/100, maxLateness); most > 0 && calm.Err() == nil {
		h.Wait(calm, nil, 1+time.Duration(h.Uint64()%uint64(most)))
	}
}
