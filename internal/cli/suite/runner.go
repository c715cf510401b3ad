package suite

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/server"
)

// Runner runs suites.
type Runner struct {
	// Config has the settings for scripts.
	Config server.Config
	// With are definitions for every suite.
	With []string
	// Only, unless nil, selects tests by name.
	Only *regexp.Regexp
	// Timeout is the real time that a test may take, or 0.
	Timeout time.Duration
}

// Result is what became of a test. It has passed if it has no problems.
type Result struct {
	File     string     `json:"file"`
	Name     string     `json:"name"`
	Seconds  float64    `json:"seconds"`
	Problems []*Problem `json:"problems"`
}

// Problem is one reason why a test fails. Its Message may have several lines.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Path    string `json:"path"`
	Message string `json:"message"`
}

// Error has the form of a compiler's message.
func (p *Problem) Error() string {
	text := p.Message
	if p.Path != "" {
		text = p.Path + ": " + text
	}
	if p.File != "" {
		text = fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, text)
	}
	return strings.NewReplacer(": \n", ":\n  ", "\n", "\n  ").Replace(text)
}

var ownTest = regexp.MustCompile(`^tests\[\d+\]\.?`)

func (s *Suite) problem(path, format string, args ...any) *Problem {
	at := s.source.Locate(path)
	return &Problem{File: s.Path(), Line: at.Line, Column: at.Column, Path: ownTest.ReplaceAllString(path, ""), Message: fmt.Sprintf(format, args...)}
}

// Run returns the results of a suite's tests in their order. A fault of the file as a whole is one more. An error is no fault of the file.
func (r *Runner) Run(ctx context.Context, s *Suite) ([]Result, error) {
	var chosen []int
	for i, test := range s.Tests {
		if r.Only == nil || r.Only.MatchString(test.Name) {
			chosen = append(chosen, i)
		}
	}
	if chosen == nil {
		return nil, nil
	}
	set, problems, err := r.prepare(ctx, s)
	if problems != nil || err != nil {
		return []Result{{File: s.Path(), Name: "(its definitions)", Problems: problems}}, err
	}
	results, players := make([]Result, len(chosen)), make([]*player, len(chosen))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, index := range chosen {
		group.Go(func() (err error) {
			began := time.Now()
			players[i], err = r.play(ctx, s, set, index)
			results[i] = Result{File: s.Path(), Name: s.Tests[index].Name, Seconds: time.Since(began).Seconds(), Problems: players[i].problems}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// A name that only a run makes up is known to be wrong once every test has ended without it.
	if len(chosen) == len(s.Tests) && !slices.ContainsFunc(players, func(p *player) bool { return !p.finished }) {
		if problems := idleSharedMocks(players); problems != nil {
			results = append(results, Result{File: s.Path(), Name: "(its mocks)", Problems: problems})
		}
	}
	return results, nil
}

func idleSharedMocks(players []*player) []*Problem {
	first := players[0]
	for key, shared := range first.scripts[1] {
		for _, p := range players {
			if own := p.scripts[0][key]; own != nil && own.given > 0 { // it is a default that this test replaces
				shared.given = len(shared.mocks)
			}
			shared.given = max(shared.given, p.scripts[1][key].given)
		}
	}
	problems := first.idleMocks(first.scripts[1])
	if problems == nil && !slices.ContainsFunc(players, func(p *player) bool { return len(p.problems) > 0 }) {
		return first.unusedMocks(first.scripts[1], "no test")
	}
	return problems
}

func (r *Runner) play(ctx context.Context, s *Suite, set *setting, index int) (*player, error) {
	test, path := s.Tests[index], fmt.Sprintf("tests[%d]", index)
	p := &player{
		setting: set, suite: s, test: test, path: path, stepDue: never,
		scripts: scripts{scriptsOf(path+".mocks", test.Mocks), scriptsOf("mocks", s.Mocks)},
		turns:   map[turnID]*turn{}, calls: pendingCalls{byTurn: map[turnID]*pendingCall{}}, lineages: map[state.Key][]int{},
	}
	now := time.Now()
	if test.Now != "" {
		now, _ = test.Now.parse()
	}
	rig := &testrun.Rig{Calls: p.standIns, Mocked: func(t *state.Task) bool { return p.scripts.find(t) != nil }}
	err := withPrivate(ctx, r.Config, newClock(now), rig, func(server *private) error {
		p.private = server
		if err := p.clock.do(ctx, func() error { return set.install(ctx, p.api, s) }); err != nil {
			return err
		}
		return p.run(ctx, r.Timeout)
	})
	p.private, p.turns = nil, nil // a suite's servers would add up
	return p, err
}
