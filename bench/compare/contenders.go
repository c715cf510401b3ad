package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

const (
	floor, attacca, conductor = "floor", "attacca", "conductor"
	dbos, restate             = "dbos", "restate"
	sqlite, postgres, far     = "sqlite", "postgres", "far"
	inProcess, calls          = "in-process", "calls"
	sdk                       = "sdk"

	module = "github.com/attacca-engine/attacca"
)

var titles = map[string]string{
	floor: "Floor", attacca: "Attacca", conductor: "Conductor", dbos: "DBOS", restate: "Restate",
	sqlite: "SQLite", postgres: "PostgreSQL", far: "far PostgreSQL", inProcess: "steps in process", calls: "steps as calls",
}

// identity is a server on a store. The floor has none, and Restate, whose store is its own, has the kind of its steps instead.
type identity struct {
	Server string `json:"server"`
	Store  string `json:"store,omitempty"`
}

func (i identity) title() string {
	return strings.TrimSuffix(titles[i.Server]+", "+titles[i.Store], ", ")
}

// launcher returns the command line and variables that serve on a loopback address. The database is a URL, or empty.
type launcher func(address, database string) (command, variables []string, err error)

type contender struct {
	identity
	launch launcher
}

// enlist builds and fetches all that is needed before anything is measured.
func enlist(ctx context.Context, o *options, scratch string) (contenders []contender, err error) {
	for _, server := range []string{floor, attacca, conductor} {
		if !slices.Contains(o.Servers, server) {
			continue
		}
		var launch launcher
		stores := slices.DeleteFunc(slices.Clone(o.Stores), func(store string) bool { return store == far })
		switch server {
		case floor:
			stores = []string{""}
			launch, err = prepareFloor(ctx, scratch)
		case attacca:
			launch, err = prepareAttacca(ctx, o.Attacca, scratch)
		case conductor:
			launch, err = prepareConductor(ctx, o.Java, o.Conductor)
		}
		if err != nil {
			return nil, err
		}
		for _, store := range stores {
			contenders = append(contenders, contender{identity{server, store}, launch})
		}
	}
	return contenders, nil
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	text, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, text)
	}
	return string(text), nil
}

func build(ctx context.Context, scratch, folder string) (string, error) {
	log.Printf("building %s", folder)
	binary := filepath.Join(scratch, filepath.Base(folder))
	_, err := output(ctx, "go", "build", "-buildvcs=false", "-o", binary, module+"/"+folder)
	return binary, err
}

func prepareFloor(ctx context.Context, scratch string) (launcher, error) {
	binary, err := build(ctx, scratch, "bench/floor")
	return func(address, _ string) ([]string, []string, error) {
		return []string{binary, "-listen", address}, nil, nil
	}, err
}

func prepareAttacca(ctx context.Context, binary, scratch string) (_ launcher, err error) {
	if binary == "" {
		binary, err = build(ctx, scratch, "cmd/attacca")
	}
	return func(address, database string) (command, variables []string, _ error) {
		if database != "" {
			variables = []string{"ATTACCA_DB=" + database, fmt.Sprintf("ATTACCA_SECRET_KEY=%x", (rand.Text() + rand.Text())[:32])}
		}
		return []string{binary, "serve", "--listen", address}, variables, nil
	}, err
}

var javaVersion = regexp.MustCompile(`version "(\d+)`)

func prepareConductor(ctx context.Context, java, release string) (launcher, error) {
	about, err := output(ctx, java, "-version")
	if err != nil {
		return nil, err
	}
	if match := javaVersion.FindStringSubmatch(about); match != nil {
		if major, _ := strconv.Atoi(match[1]); major < 21 {
			return nil, fmt.Errorf("%s is Java %d, and Conductor needs 21 or later: name one with --java", java, major)
		}
	}
	jar, err := fetchConductor(ctx, release)
	return func(address, database string) (command, variables []string, err error) {
		host, port, _ := net.SplitHostPort(address)
		// Without these its AWS and AI libraries look for services beyond this machine.
		variables = []string{"AWS_EC2_METADATA_DISABLED=true"}
		command = []string{
			java, "-Xmx3g", "-jar", jar, "--conductor.integrations.ai.enabled=false",
			"--server.address=" + host, "--server.port=" + port,
			"--conductor.default-event-queue.type=conductor", "--logging.level.root=WARN",
		}
		if database == "" {
			return command, variables, nil
		}
		db, err := pgx.ParseConfig(database)
		if err != nil {
			return nil, nil, err
		}
		for _, part := range []string{"db", "queue", "indexing"} {
			command = append(command, "--conductor."+part+".type=postgres")
		}
		command = append(command, "--conductor.elasticsearch.version=0", "--spring.datasource.username="+db.User,
			"--spring.datasource.url=jdbc:postgresql://"+net.JoinHostPort(db.Host, fmt.Sprint(db.Port))+"/"+db.Database)
		return command, append(variables, "SPRING_DATASOURCE_PASSWORD="+db.Password), nil
	}, err
}

func cacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "attacca-compare")
	return cache, os.MkdirAll(cache, 0o755)
}

// fetchConductor has Maven copy the released jar into the user's cache.
func fetchConductor(ctx context.Context, release string) (jar string, err error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	coordinates := "org.conductoross:conductor-server:" + release + ":jar:boot"
	log.Printf("fetching %s", coordinates)
	_, err = output(ctx, "mvn", "--quiet", "--batch-mode", "dependency:copy", "-Dartifact="+coordinates, "-DoutputDirectory="+cache)
	return filepath.Join(cache, "conductor-server-"+release+"-boot.jar"), err
}
