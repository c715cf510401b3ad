package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/bench/steps"
	"github.com/attacca-engine/attacca/internal/cli/bench"
)

// driver takes one measurement through an SDK. It gets the URLs of the server and the database, of which either may be empty.
type driver func(ctx context.Context, server, database string, spec bench.Spec) (bench.Result, error)

// engine is a contender with its SDK. A library has no launcher.
type engine struct {
	contender
	drive driver
}

// enlistEngines builds and fetches all that is needed. Those that are compared take their turns close together.
func enlistEngines(ctx context.Context, o *options, scratch string) (engines []engine, err error) {
	var ours, theirs launcher
	var peers string
	if slices.Contains(o.Engines, attacca) {
		if ours, err = prepareAttacca(ctx, o.Attacca, scratch); err != nil {
			return nil, err
		}
	}
	if slices.Contains(o.Engines, restate) {
		if theirs, err = prepareRestate(ctx, o.Restate); err != nil {
			return nil, err
		}
	}
	if slices.Contains(o.Engines, restate) || slices.Contains(o.Engines, dbos) {
		if peers, err = buildPeers(ctx, scratch); err != nil {
			return nil, err
		}
	}
	onAttacca := func(ctx context.Context, server, _ string, spec bench.Spec) (bench.Result, error) {
		return steps.OnAttacca(ctx, server, spec)
	}
	onDBOS := func(ctx context.Context, _, database string, spec bench.Spec) (bench.Result, error) {
		return runPeer(ctx, peers, spec, "-dbos", database)
	}
	onRestate := func(flags ...string) driver {
		return func(ctx context.Context, server, _ string, spec bench.Spec) (bench.Result, error) {
			return runPeer(ctx, peers, spec, append(flags, "-restate", server)...)
		}
	}
	return slices.DeleteFunc([]engine{
		{contender{identity{restate, calls}, theirs}, onRestate("-calls")},
		{contender{identity{restate, inProcess}, theirs}, onRestate()},
		{contender{identity{attacca, sqlite}, ours}, onAttacca},
		{contender{identity{dbos, postgres}, nil}, onDBOS},
		{contender{identity{attacca, postgres}, ours}, onAttacca},
		{contender{identity{dbos, far}, nil}, onDBOS},
		{contender{identity{attacca, far}, ours}, onAttacca},
	}, func(e engine) bool {
		return !slices.Contains(o.Engines, e.Server) || e.Server != restate && !slices.Contains(o.Stores, e.Store)
	}), nil
}

func buildPeers(ctx context.Context, scratch string) (string, error) {
	log.Print("building bench/peers")
	root, err := output(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return "", err
	}
	binary := filepath.Join(scratch, "peers")
	_, err = output(ctx, "go", "-C", filepath.Join(strings.TrimSpace(root), "bench/peers"), "build", "-buildvcs=false", "-o", binary)
	return binary, err
}

func runPeer(ctx context.Context, binary string, spec bench.Spec, flags ...string) (result bench.Result, err error) {
	cmd := exec.CommandContext(ctx, binary, append(flags,
		"-in-flight", fmt.Sprint(spec.InFlight), "-warmup", spec.Warmup.String(), "-duration", spec.Duration.String())...)
	var complaints strings.Builder
	cmd.Env, cmd.Stderr = environment(), &complaints
	printed, err := cmd.Output()
	if err != nil {
		return result, fmt.Errorf("%w: %s", err, &complaints)
	}
	err = json.Unmarshal(printed, &result)
	return result, err
}

// prepareRestate unpacks the released server in the user's cache. Unlike an install, npm pack runs none of the package's scripts.
// The address that is launched is the admin API's, which names the others.
func prepareRestate(ctx context.Context, release string) (launcher, error) {
	cache, err := cacheDir()
	if err != nil {
		return nil, err
	}
	name := "restate-server-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	dir := filepath.Join(cache, name+"-"+release)
	if _, err := os.Stat(dir); err != nil {
		log.Printf("fetching Restate %s", release)
		if err := unpack(ctx, "@restatedev/"+name+"@"+release, dir); err != nil {
			return nil, err
		}
	}
	return func(address, _ string) (command, variables []string, _ error) {
		return []string{
			filepath.Join(dir, "bin/restate-server"), "--bind-ip", "127.0.0.1", "--advertised-host", "127.0.0.1",
			"--listen-mode", "tcp", "--use-random-ports", "true", "--log-filter", "warn",
		}, []string{"RESTATE_DISABLE_TELEMETRY=true", "RESTATE_ADMIN__BIND_ADDRESS=" + address}, nil
	}, nil
}

// unpack makes dir only once it is whole.
func unpack(ctx context.Context, npmPackage, dir string) error {
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial) //nolint:errcheck // a temporary folder
	archive, err := output(ctx, "npm", "pack", "--silent", "--pack-destination", partial, npmPackage)
	if err != nil {
		return err
	}
	if _, err := output(ctx, "tar", "-xzf", filepath.Join(partial, strings.TrimSpace(archive)), "-C", partial); err != nil {
		return err
	}
	return os.Rename(filepath.Join(partial, "package"), dir)
}
