package llm

import (
	"testing"
	"testing/synctest"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/task/ai"
)

func TestMediaWaitForMemoryAndHoldOnlyTheirOwnSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		providers, _ := ai.New(ai.Options{})
		endpoint, _ := providers.Endpoint(t.Context(), "openai", "http://127.0.0.1")
		const taken = maxMediaBytes - 4
		l := &loader{endpoint: endpoint, memory: semaphore.NewWeighted(maxMediaBytes)}
		l.memory.TryAcquire(taken)
		messages, done := []message{{media: []string{"data:text/plain;base64,b25l", "data:text/plain;base64,dHdv"}}}, make(chan error, 1)
		go func() { done <- l.attach(t.Context(), messages) }()
		if synctest.Wait(); len(done) > 0 {
			t.Fatal("it has not waited")
		}
		l.memory.Release(taken)
		if err := <-done; err != nil || messages[0].text != "one\n\ntwo" || !l.memory.TryAcquire(maxMediaBytes-6) || l.memory.TryAcquire(1) {
			t.Errorf("got %v and %q, holding %d bytes", err, messages[0].text, l.held)
		}
	})
}
