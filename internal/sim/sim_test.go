package sim_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/sim"
)

var (
	seeds = flag.Uint64("seeds", usualSeeds(), "how many seeds to simulate")
	from  = flag.Uint64("from", 1, "the first seed")
	every = flag.Uint64("every", 1, "the distance between seeds: multiples of 6 have two namespaces, and those of 9 a quota")
	seed  = flag.Uint64("seed", 0, "simulate only this seed, and print its trace")
)

// usualSeeds keeps go test quick, and has CI run enough to reach every feature.
func usualSeeds() uint64 {
	if os.Getenv("ATTACCA_TEST_STRICT") == "1" {
		return 300
	}
	return 30
}

// features must each happen in any few hundred seeds, or the simulation has stopped testing them.
var features = strings.Split("crash,freeze,outage,commit of unknown outcome,refused change,admission,erasure,blob,domain,"+
	"foreign child,foreign child obeys,start over quota,upgrade,upgrade refused,upgrade past a new task,"+
	"stored agenda,stored cancellation,order to retry,child resumed in a batch,nested pass,pruning,chunked fork,"+
	"run COMPLETED,run FAILED,run TIMED_OUT,run TERMINATED,run PAUSED,"+
	"task TIMED_OUT,task CANCELED,task SKIPPED,task COMPLETED_WITH_ERRORS,task FAILED_WITH_TERMINAL_ERROR,"+
	"call made again,task SIMPLE,task HTTP,task SWITCH,task DECISION,task FORK_JOIN,task FORK_JOIN_DYNAMIC,task JOIN,task EXCLUSIVE_JOIN,"+
	"task DO_WHILE,task SUB_WORKFLOW,task START_WORKFLOW,task WAIT,task HUMAN,task SET_VARIABLE,task TERMINATE,task NOOP,"+
	"task FOR_EACH,task DAG,task INLINE,task LAMBDA,task JSON_JQ_TRANSFORM,task EVENT,early result,"+
	"consumed signal,run started by a signal,signal DUPLICATE,signal ENDED,signal NOT_FOUND,"+
	"task SKILL,skill in a loop,retired attempt,skill ADDED,skill REPLACED,skill REMOVED,skill TOO_LATE,skill ALREADY_STARTED,skill STALE,"+
	"task AWAIT_WORKFLOW,missing run started,foreign run consumed,stale run,redo,redo downstream,"+
	"control resume,control terminate,control retry,control restart,control rerun,control remove,control signal,"+
	"control cancel,control compensate,undone effect,undone in doubt,undoing in a batch,undoing in a skill,failed compensation,"+
	"child undone in its place,completed after an undoing,"+
	"chat with a history,ended over budget,tokens of a child,"+
	"task AGENT,task AGENT_STEP,agent completed,agent input-required,"+
	"task WAIT_FOR_WEBHOOK,early delivery,shared delivery,"+
	"answer of an assignee,answer of a stranger,answer with a typo,"+
	"alert failed,alert grouped,alerts in a group,alert late,alert backlog,alert silence,alert missed,alert partition,alert not-undone,notice repeated,"+
	"notice to http://callbacks.invalid/,notice to http://listeners.invalid/runs,notice to http://listeners.invalid/tasks,"+
	"slot under ALLOW,slot under SKIP,slot under QUEUE,slot under REPLACE,backfilled slot,"+
	"expired run,file read,index deleted,job described,imported run,"+
	"drain,release,deadlines in turn", ",")

func TestSeeds(t *testing.T) {
	if *seed != 0 {
		if _, err := sim.Run(*seed, os.Stdout); err != nil {
			t.Fatal(err)
		}
		return
	}
	if os.Getenv("GOGC") == "" { // a seed keeps little, and makes much garbage
		defer debug.SetGCPercent(debug.SetGCPercent(800))
	}
	count, failures, total := *seeds, 0, sim.Tally{}
	for i := range count {
		next := *from + i**every
		tally, err := sim.Run(next, nil)
		if err != nil {
			// Unlike t.Errorf, this is written at once, so a long run that is interrupted has shown its failures.
			fmt.Printf("%v\nTo see how: go test ./internal/sim -run Seeds -v -seed %d\n", err, next)
			t.Errorf("seed %d fails", next)
			if failures++; failures == 20 {
				t.FailNow()
			}
		}
		for what, times := range tally {
			total[what] += times
		}
	}
	t.Log(total)
	for _, feature := range features {
		if count >= 300 && total[feature] == 0 {
			t.Errorf("no seed reached %q", feature)
		}
	}
}

// A change to what the simulation rolls makes other stories of these seeds, which must pass all the same.
func TestSeedsThatHaveFailed(t *testing.T) {
	for seed, story := range map[uint64]string{
		8006400: "an undoing waits out its grace for a terminated child",
		8006670: "a node stops while a handler acts",
		8012386: "an undone child runs again just as its parent is cancelled",
		8013018: "one poll claims a task before and after its rerun",
		8013052: "a replaced child spends tokens",
		8014311: "a result arrives in the step that cancels and spares its task",
		8019056: "a run is removed while a dead node has leased its wait",
		8027202: "a schedule catches up with hundreds of runs",
		8029076: "a run that a slot would replace completes, and is rerun",
		8032269: "a run is upgraded to a version in which its finished fork is wider",
		8034565: "a run is paused in the step in which its parent cancels it",
		8040134: "a released worker answers just as its task is rerun",
		8075034: "an upgrade adds a task before a failed skill, which a retry then replaces",
		8084646: "a child is undone and run again by hand, after its task's compensate",
	} {
		if _, err := sim.Run(seed, nil); err != nil {
			t.Errorf("%s: %v", story, err)
		}
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	for seed := range min(12, *seeds/5) {
		var first, second bytes.Buffer
		_, _ = sim.Run(seed+1, &first) // a violation is TestSeeds' to report, and must replay too
		_, _ = sim.Run(seed+1, &second)
		a, b := strings.Split(first.String(), "\n"), strings.Split(second.String(), "\n")
		for i := range min(len(a), len(b)) {
			if a[i] != b[i] {
				t.Fatalf("seed %d differs at line %d:\n%s\n%s", seed+1, i+1, a[i], b[i])
			}
		}
		if len(a) != len(b) || len(a) < 20 {
			t.Fatalf("seed %d left traces of %d and %d lines", seed+1, len(a), len(b))
		}
	}
}
