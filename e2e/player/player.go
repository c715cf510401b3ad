// Package player plays scenarios, black-box checks written as JSON, against a server's REST API.
// e2e/README.md describes the format.
package player

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	// Scenarios mostly wait, so far more run at once than there are cores.
	scenariosAtOnce = 24
	// slack multiplies the time that a step gives the server.
	slack = 6
	// maxPlays bounds how often a scenario is played when the machine keeps stalling.
	maxPlays = 3
)

var setsTimer = regexp.MustCompile(`(?i)(seconds|duration|until|timeout|millis|delay|sleep)(": "?|=)[1-9$]`)

// Run plays every .json file in scenarios, at any depth, as a subtest against the API at api. It leaves out the folders in except.
func Run(t *testing.T, api string, scenarios fs.FS, except ...string) {
	files, err := scenarioFiles(scenarios, except)
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d scenarios: %v", len(files), err)
	}
	server, receiver := newServer(api), newReceiver()
	defer server.http.CloseIdleConnections()
	defer receiver.close()

	// t.Parallel would hold the subtests to GOMAXPROCS.
	var group sync.WaitGroup
	places := make(chan struct{}, scenariosAtOnce)
	for _, file := range files {
		places <- struct{}{}
		group.Go(func() {
			defer func() { <-places }()
			t.Run(strings.TrimSuffix(file, ".json"), func(t *testing.T) {
				scenario, err := load(scenarios, file)
				if err != nil {
					t.Fatal(err)
				}
				check(t, server, receiver, scenario)
			})
		})
	}
	group.Wait()
}

// check plays a scenario. Slack cannot help one that must act before a timer of its own fires, so
// such a scenario is played again if it failed while the server was seen to stall.
func check(t *testing.T, server *server, receiver *receiver, scenario *jsonv.Object) {
	for plays := 1; ; plays++ {
		stalls := server.stalls.Load()
		err := newPlay(server, receiver).run(scenario)
		if err == nil {
			return
		}
		if server.stalls.Load() == stalls || !setsTimer.MatchString(spaced(scenario)) || plays == maxPlays {
			t.Fatalf("%v\nThe scenario: %s", err, text(member(scenario, "about")))
		}
		t.Logf("playing again, since a request took over %s: %v", stallLimit, err)
	}
}

func scenarioFiles(scenarios fs.FS, except []string) (files []string, err error) {
	err = fs.WalkDir(scenarios, ".", func(file string, _ fs.DirEntry, err error) error {
		if slices.Contains(except, file) {
			return fs.SkipDir
		}
		if path.Ext(file) == ".json" {
			files = append(files, file)
		}
		return err
	})
	return files, err
}

func load(scenarios fs.FS, file string) (*jsonv.Object, error) {
	data, err := fs.ReadFile(scenarios, file)
	if err != nil {
		return nil, err
	}
	scenario, err := jsonv.Decode(data)
	if err != nil {
		return nil, err
	}
	if len(list(member(scenario, "steps"))) == 0 {
		return nil, errors.New("the scenario has no steps")
	}
	return object(scenario), nil
}

// play is one performance of a scenario. Its suffix keeps its names apart from every other's.
type play struct {
	*server
	receiver *receiver
	suffix   string
	saved    *jsonv.Object
	// namespace is the one that the current step names, if any.
	namespace string
}

func newPlay(server *server, receiver *receiver) *play {
	suffix := fmt.Sprintf("_r%08x", rand.Uint32())
	return &play{server, receiver, suffix, jsonv.NewObject("api", server.api, "receiver", receiver.server.URL+"/"+suffix), ""}
}

func (p *play) run(scenario *jsonv.Object) error {
	if err := p.register(scenario); err != nil {
		return err
	}
	for i, written := range list(member(scenario, "steps")) {
		step := object(written)
		if step.Len() == 0 {
			return fmt.Errorf("step %d has no verb", i+1)
		}
		verb := step.Keys()[0]
		result, err := p.perform(verb, step)
		if err != nil {
			return fmt.Errorf("step %d (%s %s): %w", i+1, verb, text(member(step, verb)), err)
		}
		if name, ok := step.Get("as"); ok {
			p.saved.Set(text(name), result)
		}
	}
	return nil
}

func (p *play) register(scenario *jsonv.Object) error {
	post := func(path string, definitions ...any) error {
		for _, definition := range definitions {
			filled, err := p.fill(definition)
			if err != nil {
				return err
			}
			if _, err := p.ok(http.MethodPost, path, filled); err != nil {
				return err
			}
		}
		return nil
	}
	if taskDefs := list(member(scenario, "taskDefs")); len(taskDefs) > 0 {
		if err := post("/metadata/taskdefs", any(taskDefs)); err != nil {
			return err
		}
	}
	if err := post("/metadata/workflow", list(member(scenario, "workflows"))...); err != nil {
		return err
	}
	return post("/event", list(member(scenario, "handlers"))...)
}

// eventually repeats an attempt until it succeeds or the step's time, with slack, is over.
func eventually(step *jsonv.Object, attempt func() (any, error)) (any, error) {
	deadline := time.Now().Add(slack * seconds(step, "within", 10))
	for {
		result, err := attempt()
		if err == nil || errors.Is(err, errNoReply) || time.Now().After(deadline) {
			return result, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
