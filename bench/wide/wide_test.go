package wide

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// slots is how many tasks the worker of each interface does at once.
const slots = 64

var (
	onPostgres = flag.Bool("postgres", false, "use new databases of ATTACCA_TEST_POSTGRES in place of SQLite")
	window     = flag.Duration("window", time.Second, "how long each case keeps starting runs")
	everyCase  = flag.Bool("all", false, "cross every interface, feature and shape")
	profiles   = flag.String("profiles", "", "write the server's CPU profile of each case to this `folder`")
)

func TestMain(m *testing.M) { harness.Main(m) }

type shape struct{ kilobytes, steps, atOnce int }

func (s shape) String() string {
	return fmt.Sprintf("%dKB-%dsteps-%datOnce", s.kilobytes, s.steps, s.atOnce)
}

var (
	lone, busy, crowd = shape{1, 3, 1}, shape{1, 3, 64}, shape{1, 3, 1000}
	long, large, vast = shape{1, 50, 1}, shape{1000, 3, 1}, shape{1000, 50, 1}
	shapes            = []shape{lone, busy, crowd, long, large, vast}
)

// cases lists the shapes in which a feature is measured by default. Those under "" are for the features that are not named.
type cases map[string][]shape

var officialCases = cases{"sequence": {lone, busy, long, large}, "fork": {busy}, "search": {lone}, "read": {long, large}}

var interfaces = []struct {
	name    string
	connect func(*testing.B, *harness.Node) caller
	// warmup is in windows. Java needs longer, to compile.
	warmup float64
	cases  cases
}{
	{"go", connectGo, 0.25, cases{"": {busy, long, large}, "sequence": shapes, "search": {busy, large}}},
	{"http", connectHTTP, 0.25, cases{"": {busy}, "sequence": {lone, busy, crowd, long, large}, "read": {busy, large}}},
	{"python", connectPython, 0.25, officialCases},
	{"java", connectJava, 2, officialCases},
	{"sdk-java", connectJavaLibrary, 2, cases{"sequence": {lone, busy, long, large}, "fork": {busy}}},
	{"cli", connectCLI, 0.25, cases{"sequence": {lone, long, large}, "signals": {lone}, "skills": {lone}, "search": {lone}, "read": {long, large}}},
}

// BenchmarkWide gives each interface a new server.
func BenchmarkWide(b *testing.B) {
	for _, through := range interfaces {
		b.Run(through.name, func(b *testing.B) {
			options := harness.Options{Profiled: *profiles != ""}
			if *onPostgres {
				options.DB = pgtest.URL(b)
			}
			node := harness.Start(b, options)
			c := through.connect(b, node)
			_, canSend := c.(sender)
			for _, f := range features {
				chosen, named := through.cases[f.name]
				if !named {
					chosen = through.cases[""]
				}
				for _, s := range shapes {
					// A thousand processes would measure only the machine's memory.
					possible := (canSend || !f.sends) && (through.name != "cli" || s != crowd)
					if possible && (*everyCase || slices.Contains(chosen, s)) {
						b.Run(f.name+"/"+s.String(), func(b *testing.B) {
							t := &trial{B: b, shape: s, caller: c, node: node, data: newPayload(b, s.kilobytes)}
							t.workflow = fmt.Sprintf("%s_%d", f.name, t.next())
							t.measure(f.prepare(t), time.Duration(through.warmup*float64(*window)))
						})
					}
				}
			}
		})
	}
}

// trial is one case under way.
type trial struct {
	*testing.B
	shape
	caller   caller
	node     *harness.Node
	data     *payload
	workflow string
}

var numbers atomic.Int64

// next returns a number that no other run has, so that a result that belongs to another is noticed.
func (*trial) next() int { return int(numbers.Add(1)) }

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (t *trial) measure(once operation, warmup time.Duration) {
	t.repeat(once, min(t.atOnce, slots), warmup)
	var times []time.Duration
	var before, after usage
	loop := func() {
		before = used(t.B, t.node)
		for t.Loop() {
			times = append(times, t.repeat(once, t.atOnce, *window)...)
		}
		after = used(t.B, t.node)
	}
	if *profiles == "" {
		loop()
	} else {
		must(t.B, os.WriteFile(filepath.Join(*profiles, strings.ReplaceAll(t.Name(), "/", "_")+".prof"), t.node.Profile(t, loop), 0o644))
	}
	slices.Sort(times)
	runs := float64(len(times))
	t.ReportMetric(0, "ns/op")
	t.ReportMetric(runs/t.Elapsed().Seconds(), "runs/s")
	t.ReportMetric(1000*times[len(times)/2].Seconds(), "median-ms")
	t.ReportMetric(1000*(after.server-before.server).Seconds()/runs, "server-CPU-ms/run")
	t.ReportMetric(1000*(after.client-before.client).Seconds()/runs, "client-CPU-ms/run")
}

// repeat has each caller make at least one call, and begin none after a time. It waits for all and counts all,
// so that the CPU that was used belongs to exactly these, however slow they are.
func (t *trial) repeat(once operation, callers int, length time.Duration) []time.Duration {
	ctx, cancel := context.WithTimeout(t.Context(), length+harness.Patience)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	times, until := make([][]time.Duration, callers), time.Now().Add(length)
	for i := range callers {
		group.Go(func() error {
			for len(times[i]) == 0 || time.Now().Before(until) {
				began := time.Now()
				if err := once(ctx); err != nil {
					return err
				}
				times[i] = append(times[i], time.Since(began))
			}
			return nil
		})
	}
	must(t.B, group.Wait())
	return slices.Concat(times...)
}

// usage is CPU time so far.
type usage struct{ server, client time.Duration }
