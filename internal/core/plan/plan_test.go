package plan

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

var rewrite = flag.Bool("rewrite", false, "write the plans into the .golden files of testdata")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// registered has the task definition "charge", and version 7 of the workflow "child".
type registered struct{}

func (registered) TaskDef(name string) (*model.TaskDef, error) {
	if name != "charge" {
		return nil, nil
	}
	def := model.NewTaskDef()
	def.Name, def.RetryCount, def.InputTemplate = name, 5, model.Object(`{"currency":"EUR"}`)
	return def, nil
}

func (registered) Kinds() kind.Version { return kind.Latest() }

func (registered) LatestVersion(workflow string) (*int, error) {
	if workflow != "child" {
		return nil, nil
	}
	return new(7), nil
}

// compileFile compiles a definition, or a skill if the file's name says so.
func compileFile(path string) *Plan {
	text := must(os.ReadFile(path))
	if strings.Contains(path, "skill") {
		var skill model.Skill
		must(0, wire.Decode(text, &skill))
		return must(Compile(must(FreezeSkill(&skill, registered{}))))
	}
	def := model.NewWorkflowDef()
	must(0, wire.Decode(text, def))
	return must(Compile(must(Freeze(def, registered{}))))
}

// describe writes all that a run follows. The hash is that of version 0, which stored plans have.
func describe(p *Plan) string {
	var out strings.Builder
	fmt.Fprintf(&out, "hash %s secrets=%v\n", must(p.WithKinds(0)).Hash, p.Secrets)
	for _, n := range p.Nodes {
		indent := ""
		for outer := n.Parent; outer != nil; outer = outer.Parent {
			indent += "    "
		}
		fmt.Fprintf(&out, "%s%s: %s %s type=%s def=%s retries=%d", indent, n.Ref, n.Class, n.Kind, n.AttemptType(), n.DefName(), n.Retries())
		note := func(name string, given bool, value any) {
			if given {
				fmt.Fprintf(&out, " %s=%v", name, value)
			}
		}
		if n.Sibling != nil {
			note("next", true, n.Sibling.Ref)
		}
		note("queue", n.Queue != "", fmt.Sprintf("%q", n.Queue))
		note("template", n.Defaults != nil, string(n.Def.InputTemplate))
		note("version", n.Task.SubWorkflowParam != nil, model.Value(model.Value(n.Task.SubWorkflowParam).Version))
		note("loops", n.Loops != nil, Refs(n.Loops))
		note("namespace", n.Namespace() > 0, n.Namespace())
		note("body", n.Body != nil, n.Body)
		note("endings", n.Is(kind.Switch), n.Endings())
		note("wakes", p.JoinsOn(n.Ref) != nil, Refs(p.JoinsOn(n.Ref)))
		out.WriteString("\n")
		for _, unit := range n.Units {
			fmt.Fprintf(&out, "%s  unit %v tails=%v flat=%t needs=%v\n", indent, Refs(unit.Nodes), unit.Tails, unit.Flat, unit.Needs)
		}
	}
	return out.String()
}

func TestGoldens(t *testing.T) {
	covered := map[string]bool{}
	for _, path := range must(filepath.Glob("testdata/*.json")) {
		p, golden := compileFile(path), strings.TrimSuffix(path, "json")+"golden"
		got := describe(p)
		if *rewrite {
			must(0, os.WriteFile(golden, []byte(got), 0o644))
		}
		if got != string(must(os.ReadFile(golden))) {
			t.Errorf("%s compiles to this, which changes the runs that have it stored:\n%s", path, got)
		}
		for _, n := range p.Nodes {
			covered[n.Kind] = true
		}
	}
	for _, k := range kind.Table {
		if !covered[k.Type] && k.Class != kind.Outgoing {
			t.Errorf("no file in testdata has a %s", k.Type)
		}
	}
}

func TestAStampChangesTheHashAndNothingThatARunShows(t *testing.T) {
	before := []*Plan{compileFile("testdata/tasks.json"), compileFile("testdata/skill.json")}
	defer func(table []*kind.Kind) { kind.Table = table }(kind.Table)
	kind.Table = append(slices.Clip(kind.Table), &kind.Kind{Type: "FAX", Class: kind.Outgoing, Since: kind.Latest() + 1})
	for i, after := range []*Plan{compileFile("testdata/tasks.json"), compileFile("testdata/skill.json")} {
		if after.Kinds != before[i].Kinds+1 || after.Hash == before[i].Hash {
			t.Errorf("version %d has the hash %s, and version %d %s", before[i].Kinds, before[i].Hash, after.Kinds, after.Hash)
		}
		if !bytes.Equal(after.Shown, before[i].Shown) || describe(after) != describe(before[i]) {
			t.Errorf("the stamped plan is %s", after.Shown)
		}
	}
}

func TestWhatCannotBeCompiled(t *testing.T) {
	for source, want := range map[string]string{
		`{"kinds":999,"name":"w"}`: "a newer release made it",
		`{"kinds":x,"name":"w"}`:   "invalid syntax",
		`{"name":"w","tasks":[{"taskReferenceName":"a"},{"taskReferenceName":"a"}]}`: "used twice",
		`{"name":"w","tasks":[{"taskReferenceName":"a","type":"\u0001HTTP"}]}`:       "control character",
	} {
		if _, err := Compile([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", source, err)
		}
	}
}
