package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

const (
	startPatience = 5 * time.Minute
	shownLogBytes = 4 << 10
)

// process is a server that is ready.
type process struct {
	address string
	ready   time.Duration
	cmd     *exec.Cmd
	exited  chan struct{}
}

// start runs a contender in an empty folder, where its SQLite store and its log go.
func start(ctx context.Context, c contender, dir, database string) (*process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &process{address: listener.Addr().String(), exited: make(chan struct{})}
	listener.Close()
	command, variables, err := c.launch(p.address, database)
	if err != nil {
		return nil, err
	}
	logFile, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer logFile.Close()
	p.cmd = exec.Command(command[0], command[1:]...)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, logFile, logFile
	p.cmd.Env = append(environment(), variables...)
	began := time.Now()
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // it is killed
	}()
	if err := p.awaitHealth(ctx, began); err != nil {
		p.kill()
		text, _ := os.ReadFile(logFile.Name())
		return nil, fmt.Errorf("%w; its log ends with:\n%s", err, text[max(0, len(text)-shownLogBytes):])
	}
	p.ready = time.Since(began)
	return p, nil
}

// environment lacks the caller's settings of any contender, which would change what is measured, and might name a real store.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		prefix, _, _ := strings.Cut(pair, "_")
		return slices.Contains([]string{"ATTACCA", "CONDUCTOR", "SPRING", "DBOS", "RESTATE"}, prefix)
	})
}

func (p *process) awaitHealth(ctx context.Context, began time.Time) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("not ready after %s", startPatience))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.address+"/health", nil)
	if err != nil {
		return err
	}
	for {
		if response, err := http.DefaultClient.Do(request); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-time.After(time.Millisecond + time.Since(began)/100):
		case <-p.exited:
			return errors.New("it ended as it started")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.exited
}

// rest is what a server uses while it has nothing to do.
type rest struct {
	Megabytes   float64 `json:"megabytes"`
	CorePercent float64 `json:"corePercent"`
}

// watchRest lets the work of starting die down for half as long as it then watches.
func (p *process) watchRest(ctx context.Context, length time.Duration) (*rest, error) {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return nil, err
	}
	var readings [2]procfs.ProcStat
	for i, pause := range []time.Duration{length / 2, length} {
		if !backoff.Sleep(ctx, pause) {
			return nil, context.Cause(ctx)
		}
		if readings[i], err = proc.Stat(); err != nil {
			return nil, err
		}
	}
	return &rest{
		Megabytes:   float64(readings[1].ResidentMemory()) / (1 << 20),
		CorePercent: 100 * (readings[1].CPUTime() - readings[0].CPUTime()) / length.Seconds(),
	}, nil
}

// createDatabase returns the URL of a new database on a server, and a function that drops it.
func createDatabase(ctx context.Context, server string) (database string, drop func(), err error) {
	address, err := url.Parse(server)
	if err != nil || address.Host == "" {
		return "", nil, errors.New("--postgres must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	execute := func(ctx context.Context, sql string) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, sql)
		return err
	}
	name := "attacca_compare_" + strings.ToLower(rand.Text())
	address.Path = "/" + name
	return address.String(), func() {
		if err := execute(ctx, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			log.Printf("the database %s is left: %v", name, err)
		}
	}, execute(ctx, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'")
}
