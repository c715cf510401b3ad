package shard_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/shard"
	"github.com/attacca-engine/attacca/worker"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func work(t *testing.T, c *client.Client, job *shard.Job[string, string]) {
	w := worker.New(c, worker.Options{Concurrency: 8})
	must(t, job.Register(w))
	attaccatest.Work(t, w)
}

func letters(_ context.Context, text string) ([]string, error) { return strings.Split(text, ""), nil }

func upper(_ context.Context, _ string, some []string) (string, error) {
	text := strings.Join(some, "")
	if strings.Contains(text, "!") {
		return "", worker.Terminal(errors.New("too loud"))
	}
	return strings.ToUpper(text), nil
}

func join(_ context.Context, _ string, parts iter.Seq2[string, error]) (string, error) {
	var all []string
	for part, err := range parts {
		if err != nil {
			return "", err
		}
		all = append(all, part)
	}
	return strings.Join(all, " "), nil
}

func TestReduceSeesTheSuccessfulShardsInOrder(t *testing.T) {
	t.Parallel()
	c := attaccatest.New(t).Client
	job := shard.New(c, "shout", letters, upper, join, shard.Options{Size: 2, Concurrency: 5, ToleratedFailures: 1})
	work(t, c, job)
	for text, want := range map[string]string{
		"": "", "abcde": "AB CD E", "abc!e": "AB E", strings.Repeat("abcd", 20): strings.TrimSpace(strings.Repeat("AB CD ", 20)),
	} {
		if got, err := job.Run(t.Context(), text); err != nil || got != want {
			t.Errorf("%q gave %q and %v, want %q", text, got, err, want)
		}
	}
	if _, err := job.Run(t.Context(), "!a!b"); !errors.As(err, new(*client.RunError)) {
		t.Errorf("more failures than are tolerated gave %v", err)
	}
}

func TestAJobThatTwoNeedRunsOnce(t *testing.T) {
	t.Parallel()
	c := attaccatest.New(t).Client
	var splits atomic.Int64
	base := shard.New(c, "base", func(ctx context.Context, text string) ([]string, error) {
		splits.Add(1)
		return letters(ctx, text)
	}, upper, join, shard.Options{})
	after := func(name string, needs ...*shard.Job[string, string]) *shard.Job[string, string] {
		job := shard.New(c, name, func(ctx context.Context, _ string) (items []string, err error) {
			for _, need := range needs {
				result, err := need.Result(ctx)
				if items = append(items, name+"("+result+")"); err != nil {
					return nil, err
				}
			}
			return items, nil
		}, upper, join, shard.Options{})
		for _, need := range needs {
			job.Needs(need)
		}
		return job
	}
	top := after("top", after("l", base), after("r", base))
	work(t, c, top)
	if got, err := top.Run(t.Context(), "ab"); err != nil || got != "TOP(L(A B)) TOP(R(A B))" || splits.Load() != 1 {
		t.Errorf("got %q and %v after %d runs of the shared job", got, err, splits.Load())
	}
	if _, err := base.Needs(top).Start(t.Context(), ""); !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), "needs itself") {
		t.Errorf("a cycle gave %v", err)
	}
}

func TestAScheduledJobKnowsItsDate(t *testing.T) {
	t.Parallel()
	server := attaccatest.New(t)
	dates := make(chan string, 2)
	slot := server.Now().UTC().Add(12 * time.Hour)
	job := shard.New(server.Client, "dated", func(_ context.Context, date string) ([]string, error) {
		dates <- date
		return nil, nil
	}, upper, join, shard.Options{}).Schedule(slot.Format("4 15")+" * * *", "", shard.ScheduledDate)
	work(t, server.Client, job)
	for _, err := server.Client.Schedule(t.Context(), "dated"); err != nil; _, err = server.Client.Schedule(t.Context(), "dated") {
		time.Sleep(10 * time.Millisecond)
	}
	server.Advance(12 * time.Hour)
	if got := <-dates; got != slot.Format(time.DateOnly) {
		t.Errorf("the slot at %s got the date %s", slot, got)
	}
}
