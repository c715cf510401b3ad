package job_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness/inprocess"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

// cluster is one node on SQLite, or two on PostgreSQL. Its own rig is the first node's.
type cluster struct {
	rig
	nodes []rig
	urls  []string
}

func onBothStores(t *testing.T, test func(cluster)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(launch(t, "", 1)) })
	t.Run("Postgres", func(t *testing.T) { test(launch(t, pgtest.URL(t), 2)) })
}

func launch(t *testing.T, db string, nodes int) cluster {
	c := cluster{rig: rig{t: t}}
	for range nodes {
		url := inprocess.Serve(t, server.Config{DB: db, Listen: "127.0.0.1:0", Data: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
		connected, err := client.New(url)
		c.ok(err)
		t.Cleanup(connected.Close)
		c.nodes, c.urls = append(c.nodes, rig{Client: connected, t: t}), append(c.urls, url)
	}
	c.rig = c.nodes[0]
	return c
}

// race makes some calls at once. Each node gets even ones and odd ones.
func (c cluster) race(calls int, call func(node rig, i int) error) {
	var workers sync.WaitGroup
	for i := range calls {
		workers.Go(func() {
			if err := call(c.nodes[i/2%len(c.nodes)], i); err != nil {
				c.t.Error(err)
			}
		})
	}
	workers.Wait()
}

// registrations sums the metric over the nodes, by result.
func (c cluster) registrations() map[string]int {
	sums := map[string]int{}
	for _, url := range c.urls {
		request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, url+"/metrics", nil)
		c.ok(err)
		reply, err := http.DefaultClient.Do(request)
		c.ok(err)
		text, err := io.ReadAll(reply.Body)
		c.ok(err)
		c.ok(reply.Body.Close())
		for _, series := range regexp.MustCompile(`attacca_job_registrations_total\{.*result="(\w+)"\} (\d+)`).FindAllStringSubmatch(string(text), -1) {
			count, err := strconv.Atoi(series[2])
			c.ok(err)
			sums[series[1]] += count
		}
	}
	return sums
}

func TestManyWorkersOfTwoDeploysMakeTwoVersions(t *testing.T) {
	onBothStores(t, func(c cluster) {
		c.send(model.JobWork, older, "{1 true}")
		c.race(24, func(node rig, i int) error {
			_, err := node.try(model.JobWork, []string{older, newer}[i%2])
			return err
		})
		for _, r := range c.nodes {
			r.equal("the definitions", []any{r.workflow().Version, r.taskDef().RetryCount, r.schedule().CronExpression}, "[2 2 0 3 1 1 *]")
		}
		c.equal("the changes", c.registrations()["changed"], "2")
	})
}

func TestOfChangesThatRaceTheLastHasAllDefinitions(t *testing.T) {
	fields := func(n int) string {
		return fmt.Sprintf(`"size": %d, "attempts": %[1]d, "schedule": {"cronExpression": "%[1]d 0 1 1 *"}`, n)
	}
	onBothStores(t, func(c cluster) {
		c.race(12, func(node rig, i int) error {
			_, err := node.try(model.JobWork, fields(i+1))
			return err
		})
		var shards struct{ BatchSize int }
		c.ok(json.Unmarshal(c.workflow().Tasks[1].InputParameters, &shards))
		n := shards.BatchSize
		c.equal("the definitions", []any{c.taskDef().RetryCount + 1, c.schedule().CronExpression}, fmt.Sprintf("[%d %[1]d 0 1 1 *]", n))
		c.send(model.JobWork, fields(n), "{12 true}")
	})
}

func TestAPlainTaskHasTheSettingsThatWereSentLast(t *testing.T) {
	onBothStores(t, func(c cluster) {
		send := func(node rig, retries int) error {
			_, err := node.Client.Do(c.t.Context(), http.MethodPost, []string{"jobs", "tasks"}, nil, fmt.Appendf(nil, `[{"name": "j_process", "attempts": %d}]`, retries+1))
			return err
		}
		c.race(12, func(node rig, i int) error { return send(node, i%2) })
		for retries := range 2 {
			c.ok(send(c.rig, retries))
			c.equal("the retries", c.taskDef().RetryCount, strconv.Itoa(retries))
		}
	})
}

func TestDescriptionsAreCountedByResult(t *testing.T) {
	t.Parallel()
	c := launch(t, "", 1)
	for _, fields := range []string{older, newer, newer, older, `"size": -1`} {
		_, _ = c.try(model.JobWork, fields) // the last is refused
	}
	c.equal("the metric", c.registrations(), "map[changed:2 earlier:1 refused:1 unchanged:1]")
}
