package suite

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"
)

func TestRequestsThatOverlapInOneCallPassNoTime(t *testing.T) {
	c := newClock(time.UnixMilli(1000))
	// Like a read of the catalog, a request waits for the one that came before it.
	turn := make(chan struct{}, 1)
	turn <- struct{}{}
	transport := &inProcess{handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if c.Wait(t.Context(), turn, time.Hour) {
			time.Sleep(5 * time.Millisecond)
			turn <- struct{}{}
		}
	})}
	err := c.do(t.Context(), func() error {
		var requests sync.WaitGroup
		for range 4 {
			requests.Go(func() {
				request, _ := http.NewRequest(http.MethodGet, "/", nil)
				if reply, err := transport.RoundTrip(request); err == nil {
					reply.Body.Close()
				}
			})
		}
		requests.Wait()
		return nil
	})
	if err != nil || c.Now() != 1000 {
		t.Errorf("the call ended at %d with %v", c.Now(), err)
	}
}

func TestACallThatWaitsForNothingFails(t *testing.T) {
	c := newClock(time.UnixMilli(1000))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := c.do(ctx, func() error {
		c.Wait(ctx, nil, 0)
		return nil
	})
	if err == nil || c.Now() != 1000 {
		t.Errorf("the call ended at %d with %v", c.Now(), err)
	}
}
