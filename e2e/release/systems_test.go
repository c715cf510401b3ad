package release

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const module = "github.com/attacca-engine/attacca/"

// public lists the packages that users may import.
var public = []string{"attaccatest", "client", "model", "server", "shard", "worker"}

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // nearly all that is allocated here stays
	m.Run()
}

// Compiling every dependency for another system takes minutes. Checking our code against their declarations takes seconds.
func TestTheCodeTypeChecksForOtherSystems(t *testing.T) {
	testenv.Long(t)
	for _, target := range []string{"darwin/arm64", "windows/amd64"} {
		if _, err := checked(target); err != nil {
			t.Errorf("%s: %v", target, err)
		}
	}
}

// packages is by import path.
type packages map[string]*types.Package

// listed is what go list says of a package.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string

	earlier packages
}

// Import implements types.Importer.
func (l listed) Import(path string) (*types.Package, error) {
	if vendored, ok := l.ImportMap[path]; ok {
		path = vendored
	}
	return l.earlier[path], nil
}

var (
	positions = token.NewFileSet()
	parsed    = map[string]*ast.File{}
	byTarget  = map[string]packages{}
)

// checked type-checks the command and the public packages for a target such as linux/amd64.
func checked(target string) (packages, error) {
	if done := byTarget[target]; done != nil {
		return done, nil
	}
	system, architecture, _ := strings.Cut(target, "/")
	list := exec.Command("go", "list", "-deps", "-buildvcs=false", "-json=ImportPath,Dir,GoFiles,ImportMap", module+"cmd/attacca")
	for _, name := range public {
		list.Args = append(list.Args, module+name)
	}
	var complaints bytes.Buffer
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0"), &complaints
	output, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w\n%s", err, &complaints)
	}
	done := packages{"unsafe": types.Unsafe}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		l := listed{earlier: done}
		if err = decoder.Decode(&l); err == nil && done[l.ImportPath] == nil {
			done[l.ImportPath], err = l.check(architecture)
		}
		if err != nil {
			return nil, err
		}
	}
	byTarget[target] = done
	return done, nil
}

func (l listed) check(architecture string) (_ *types.Package, err error) {
	var files []*ast.File
	for _, name := range l.GoFiles {
		path := filepath.Join(l.Dir, name)
		if parsed[path] == nil {
			if parsed[path], err = parser.ParseFile(positions, path, nil, parser.SkipObjectResolution); err != nil {
				return nil, err
			}
		}
		files = append(files, parsed[path])
	}
	var faults []error
	config := types.Config{
		Importer: l, Sizes: types.SizesFor("gc", architecture), IgnoreFuncBodies: !strings.HasPrefix(l.ImportPath, module),
		Error: func(fault error) { faults = append(faults, fault) },
	}
	checked, _ := config.Check(l.ImportPath, positions, files, nil)
	return checked, errors.Join(faults...)
}
