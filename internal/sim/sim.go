package sim

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

const (
	epoch = 1_800_000_000_000
	// stuckMillis is how long the recovery may go without a step: well past every lease, timeout and retry delay.
	stuckMillis = 60_000
	maxSteps    = 1_000_000
)

// Violation is the first broken invariant of a simulation.
type Violation struct {
	Seed      uint64
	Invariant string
	Detail    string
}

func (v *Violation) Error() string {
	return fmt.Sprintf("seed %d breaks %q: %s", v.Seed, v.Invariant, v.Detail)
}

// Tally counts what happened, by kind, so that a test can tell that the seeds reach every feature.
type Tally map[string]int

// profile is the part of a seed that holds for the whole simulation. Rates are chances from 0 to 1.
type profile struct {
	nodes, steps int
	shared       bool
	chaosMillis  int64
	// slots, unless 0, is so few that deadlines, messages and calls wait for their turns.
	slots int
	// far has a node's commits overlap.
	far bool
	// storeFaults is per call, workerFaults per task that a worker takes, and lostTopics per announcement.
	storeFaults, workerFaults, lostTopics float64
	// stalls is per call too: it takes longer than a lease, so that another node takes up the same work.
	stalls     float64
	nodeFaults bool
	operators  int
	// jobs has clients start and redo the partitions of workflows that await each other.
	jobs bool
	// upgrades has runs moved to other versions.
	upgrades bool
	// providers deliver to webhooks.
	providers int
	extras    extras
}

// simulation is what its namespaces share. Only one goroutine runs at a time, so nothing in it is locked.
type simulation struct {
	*scheduler
	profile
	seed   uint64
	born   int
	worlds []*world

	// recovering is false only during the chaos.
	recovering, over bool
	trace            io.Writer
	tally            Tally
	violation        *Violation
}

// world is one namespace of a simulation, with actors of its own.
type world struct {
	*simulation
	namespace string
	quota     state.Quota
	// Only a scenario keeps a quota through the recovery, or deletes a namespace.
	keepsQuota, deleted bool

	store       *sqlite.Store
	live        []*node
	library     *library
	oracle      *oracle
	sentEvents  sentEvents
	sentSignals sentSignals
	partitions  partitionLog
	deliveries  []*delivery
	ledger      ledger
	spending    spending
	entries     entryLog
	notices     map[string]*notice
	alertLog    alertLog
	timetable   timetable
	fileLog     fileLog
	// indexDeletions counts the calls that delete the vector index.
	indexDeletions callCount
	workers        *workers
	operator       *operator
	// runChanged fires whenever a run changes.
	runChanged chan struct{}
}

// Run simulates one seed. If trace is not nil, every event is written to it.
// The error is a *Violation, unless the simulation itself could not be set up.
func Run(seed uint64, trace io.Writer) (Tally, error) {
	w := newWorld(seed, trace)
	w.jobs, w.upgrades = seed%3 == 0, seed%4 == 1 || seed%8 == 2
	if seed%6 == 0 {
		w.addNeighbour()
	}
	if seed%9 == 0 {
		w.quota = rollQuota(seed)
	}
	if seed%5 < 2 {
		w.addUndoing()
	}
	if seed%7 == 5 {
		w.addModels()
	}
	if seed%7 == 6 {
		w.addAgents()
	}
	if seed%7 == 3 {
		w.addWebhooks()
	}
	w.addExtras(extrasBySeed[seed%uint64(len(extrasBySeed))])
	return w.tally, w.simulate(w.chaos)
}

func newWorld(seed uint64, trace io.Writer) *world {
	s := &simulation{
		scheduler: &scheduler{random: random{rand.New(rand.NewPCG(seed, 0))}, now: epoch},
		seed:      seed, recovering: true, trace: trace, tally: Tally{},
	}
	s.profile = s.rollProfile()
	w := s.addWorld(model.DefaultNamespace)
	w.panicked = func(report string) { w.fail("no goroutine panics", "%s", report) }
	return w
}

func (s *simulation) addWorld(namespace string) *world {
	w := &world{
		simulation: s, namespace: namespace, library: newLibrary(random{rand.New(rand.NewPCG(s.seed, uint64(1+len(s.worlds))))}),
		oracle: newOracle(), sentEvents: newSentEvents(), sentSignals: newSentSignals(), runChanged: make(chan struct{}, 1),
		ledger: newLedger(), entries: entryLog{}, notices: map[string]*notice{}, alertLog: newAlertLog(), fileLog: fileLog{contents: map[string]string{}},
	}
	if len(s.worlds) > 0 {
		w.oracle.prefix = namespace + "/"
	}
	w.workers, w.operator = newWorkers(w), newOperator(w)
	s.worlds = append(s.worlds, w)
	return w
}

// simulate starts the nodes, plays a scenario, and then sees every run to its end.
func (w *world) simulate(scenario func()) (err error) {
	for _, each := range w.worlds {
		if each.store, err = takeStore(); err != nil {
			return err
		}
		defer giveBack(each.store)
	}
	defer w.dismiss()
	w.logf("seed %d: %+v", w.seed, w.profile)
	w.spawn(nil, func() {
		defer w.shutDown()
		for range w.nodes {
			for _, n := range w.boot().nodes {
				n.w.live = append(n.w.live, n)
			}
		}
		scenario()
		w.comeToRest()
	})
	for steps := 0; steps < 2*maxSteps && w.step(); steps++ {
		if steps == maxSteps {
			w.fail("every run ends", "the nodes spin without end\n%s", w.oracle.describeOpen())
		}
	}
	if len(w.threads) > 0 {
		w.fail("a stopped node leaves no goroutine", "%d still wait", len(w.threads))
	}
	if w.violation != nil {
		return w.violation
	}
	return nil
}

func (s *simulation) rollProfile() profile {
	p := profile{
		nodes: oneOf(s.random, 1, 1, 2, 3), steps: oneOf(s.random, 0, 0, 1, 2, 3, 4, 5, 8, 20), chaosMillis: int64(s.between(4000, 12_000)),
		storeFaults: oneOf(s.random, 0, 0.002, 0.02), workerFaults: oneOf(s.random, 0.05, 0.25, 0.5), lostTopics: oneOf(s.random, 0, 0.2, 1),
		nodeFaults: s.chance(0.6), operators: oneOf(s.random, 0, 1, 2, 2, 3, 3),
	}
	if p.nodeFaults {
		p.stalls = oneOf(s.random, 0, 0.0003, 0.003)
	}
	p.shared = p.nodes > 1 || s.chance(0.2)
	p.far = p.shared && s.chance(0.5)
	p.slots = oneOf(s.random, 0, 0, 2, 4, 8)
	return p
}

func (w *world) chaos() {
	for _, each := range w.worlds {
		each.register()
		each.registerHandlers()
		each.registerWebhooks()
		each.registerAgent()
		each.registerSchedule()
		each.registerAlerts()
	}
	w.recovering = false
	for _, each := range w.worlds {
		each.enterActors()
	}
	for end := w.now + w.chaosMillis; w.now < end && !w.over; {
		w.sleep(500)
	}
	for _, each := range w.worlds {
		each.inspect(false)
	}
}

func (w *world) comeToRest() {
	w.recovering = true
	w.logf("the recovery begins")
	worlds := slices.DeleteFunc(slices.Clone(w.worlds), func(each *world) bool { return each.deleted })
	restless := func(each *world) bool { return !each.oracle.atRest() || each.isOwed() }
	for moved := w.now; !w.over && (w.busyActors > 0 || slices.ContainsFunc(worlds, restless)); w.sleep(250) {
		for _, each := range worlds {
			moved = max(moved, each.oracle.lastStep, each.oracle.lastGraceForAChild())
		}
		if w.now-moved > stuckMillis {
			for _, each := range worlds {
				if each.oracle.atRest() {
					each.check(nil, func(i invariant) error { return i.debtOf(each) })
				}
			}
			open := slice.Map(worlds, func(each *world) string { return each.oracle.describeOpen() })
			w.fail("every run ends", "nothing has moved for %s\n%s", stuckMillis*time.Millisecond, strings.Join(open, "\n"))
		}
	}
	for _, each := range worlds {
		each.inspect(true)
	}
}

func (w *world) shutDown() {
	w.over = true
	for _, n := range w.live {
		w.crash(n)
	}
}

// fail ends the simulation. Only the first violation counts, since the rest may follow from it.
func (w *world) fail(invariant, format string, args ...any) {
	if w.violation == nil {
		w.violation = &Violation{Seed: w.seed, Invariant: invariant, Detail: fmt.Sprintf(format, args...)}
		w.logf("VIOLATION: %s", invariant)
	}
	w.over = true
}

func (w *world) tracing() bool { return w.trace != nil && !w.over }

func (w *world) logf(format string, args ...any) {
	if w.tracing() {
		fmt.Fprintf(w.trace, "%8.3f %s\n", float64(w.now-epoch)/1000, fmt.Sprintf(format, args...))
	}
}
