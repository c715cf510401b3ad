package http

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/attacca-engine/attacca/internal/task/spool"
)

func readWithin(t *testing.T, b budget, body io.Reader) (data []byte, release func()) {
	ctx, watch := watchProgress(t.Context(), time.Second, time.Second)
	defer watch.stop()
	data, release, err := b.read(ctx, watch.reader(io.NopCloser(body)), watch)
	if err != nil {
		t.Error(err)
	}
	return data, release
}

func TestALargeReplyWaitsForMemoryAndASmallOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, large := newBudget(spool.MemoryBytes), make([]byte, spool.MemoryBytes/2+1)
		_, release := readWithin(t, b, bytes.NewReader(large))
		body, second := bytes.NewBuffer(large), make(chan []byte, 1)
		go func() {
			data, _ := readWithin(t, b, body)
			second <- data
		}()
		time.Sleep(time.Hour) // which no timeout counts
		if len(second) > 0 || body.Len() > 0 {
			t.Errorf("%d replies are in memory, and the server still holds %d bytes", 1+len(second), body.Len())
		}
		if data, _ := readWithin(t, b, strings.NewReader("small")); string(data) != "small" {
			t.Errorf("got %q", data)
		}
		if release(); len(<-second) != len(large) {
			t.Error("the reply was cut")
		}
	})
}

func TestJSONIsNotDecoded(t *testing.T) {
	body := []byte("[" + strings.Repeat(`{"a": [1, "b"]}, `, 10_000) + "0]")
	if allocations := testing.AllocsPerRun(1, func() { appendBody(nil, body) }); allocations > 100 {
		t.Errorf("%v allocations", allocations)
	}
}
