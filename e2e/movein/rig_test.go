package movein

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/internal/cli/movein"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

// side is a server of either kind.
type side struct {
	*client.Client
	url string
	// real is true for Conductor itself.
	real bool
}

func at(t testing.TB, url string) *side {
	c, err := client.New(url)
	must(t, err)
	t.Cleanup(c.Close)
	return &side{Client: c, url: url}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, about string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", about, got, want)
	}
}

func newAttacca(t testing.TB) (*side, *attaccatest.Server) {
	server := attaccatest.New(t)
	return at(t, server.URL), server
}

// relay passes requests on to a server. around decides what becomes of each, and pass sends it.
func relay(t testing.TB, url string, around func(r *http.Request, body []byte, pass func(uri string, body []byte) (int, []byte)) (int, []byte)) *side {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	t.Cleanup(transport.CloseIdleConnections)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, reply := around(r, body, func(uri string, body []byte) (int, []byte) {
			request, _ := http.NewRequestWithContext(r.Context(), r.Method, url+uri, bytes.NewReader(body))
			request.Header.Set("Content-Type", r.Header.Get("Content-Type"))
			response, err := transport.RoundTrip(request)
			if err != nil {
				return http.StatusBadGateway, nil
			}
			defer response.Body.Close()
			reply, _ := io.ReadAll(response.Body)
			return response.StatusCode, reply
		})
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(reply)
	}))
	t.Cleanup(server.Close)
	return at(t, server.URL)
}

var uuidPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// standIn is an Attacca server whose ids spell nothing out, as Conductor's do not.
func standIn(t testing.TB) *side {
	swap := func(data []byte) []byte {
		const versionAt, versions, swapped = len("00000000-0000-"), "4578", "7845"
		for _, found := range uuidPattern.FindAllIndex(data, -1) {
			if i := strings.IndexByte(versions, data[found[0]+versionAt]); i >= 0 {
				data[found[0]+versionAt] = swapped[i]
			}
		}
		return data
	}
	return relay(t, attaccatest.New(t).URL, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
		status, reply := pass(string(swap([]byte(r.RequestURI))), swap(body))
		return status, swap(reply)
	})
}

// realConductor starts the jar that the variable names, unless that is the URL of a server which already runs.
func realConductor(t *testing.T) *side {
	url := testenv.Need(t, "ATTACCA_TEST_CONDUCTOR")
	if jar := url; strings.HasSuffix(jar, ".jar") {
		address := harness.FreeAddress(t)
		host, port, _ := net.SplitHostPort(address)
		// On SQLite it fails a run now and then, when the file is busy.
		db, err := pgx.ParseConfig(pgtest.URL(t))
		must(t, err)
		cmd := exec.Command(cmp.Or(os.Getenv("ATTACCA_TEST_JAVA"), "java"), "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar,
			"--server.address="+host, "--server.port="+port, "--conductor.default-event-queue.type=conductor", "--logging.level.root=WARN",
			"--conductor.db.type=postgres", "--conductor.queue.type=postgres", "--conductor.indexing.type=postgres", "--conductor.elasticsearch.version=0",
			"--spring.datasource.url=jdbc:postgresql://"+net.JoinHostPort(db.Host, fmt.Sprint(db.Port))+"/"+db.Database, "--spring.datasource.username="+db.User,
			"--conductor.integrations.ai.enabled=false")
		// Without this and the last flag, its libraries look for services beyond this machine.
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true", "SPRING_DATASOURCE_PASSWORD="+db.Password)
		cmd.Env = append(cmd.Env, "CONDUCTOR_SCRIPT_MAX_EXECUTION_SECONDS=120") // a busy machine needs more than 4
		process := harness.Spawn(t, cmd)
		for deadline := time.Now().Add(3 * harness.Patience); ; time.Sleep(250 * time.Millisecond) { // it takes 20 s of a free core
			if conn, err := net.Dial("tcp", address); err == nil {
				must(t, conn.Close())
				break
			} else if !process.Running() || time.Now().After(deadline) {
				t.Fatalf("Conductor has not started: %v", err)
			}
		}
		url = "http://" + address
	}
	conductor := at(t, url)
	conductor.real = true
	// Its first script loads the interpreter, which takes minutes if the tests compete with it.
	id := conductor.start(t, "first", `, "workflowDef": {"name": "first", "tasks": [`+loop("l", 1, "", op("NOOP", "a", ""))+`]}`)
	conductor.task(t, id, "l", model.TaskCompleted)
	return conductor
}

// call tries until the server agrees, since Conductor fails a call whenever its database is busy.
func (s *side) call(t testing.TB, method, path, body string) (reply []byte) {
	t.Helper()
	var data []byte
	if body != "" {
		data = []byte(body)
	}
	harness.Eventually(t, func() (err error) {
		reply, err = s.Do(context.Background(), method, strings.Split(path, "/"), nil, data)
		if refusal, refused := errors.AsType[*client.Error](err); refused && refusal.Status < http.StatusInternalServerError {
			t.Fatalf("%v", err)
		}
		return err
	})
	return reply
}

// newName is one that no earlier test has used on the same server.
func newName() string { return fmt.Sprintf("w%x", rand.Uint64()) }

// register takes a workflow's tasks, and its further fields.
func (s *side) register(t testing.TB, name, tasks, fields string) {
	t.Helper()
	def := fmt.Sprintf(`[{"name": %q, "version": 1, "schemaVersion": 2, "tasks": [%s]%s}]`, name, tasks, fields)
	s.call(t, http.MethodPut, "metadata/workflow", def)
}

// start takes the further fields of a start request. The run ends with the test, as Conductor keeps looking at an open one.
func (s *side) start(t testing.TB, name, fields string) string {
	t.Helper()
	id := string(s.call(t, http.MethodPost, "workflow", fmt.Sprintf(`{"name": %q%s}`, name, fields)))
	if s.real {
		t.Cleanup(func() { _ = s.Terminate(context.Background(), id, "The test is over") })
	}
	return id
}

func (s *side) run(t testing.TB, id string) *model.Workflow {
	t.Helper()
	if s.real { // or the tests that wait for it leave it little of the processor
		time.Sleep(30 * time.Millisecond)
	}
	run := new(model.Workflow)
	must(t, json.Unmarshal(s.call(t, http.MethodGet, "workflow/"+id, ""), run))
	return run
}

func (s *side) family(t testing.TB, id string) []*model.Workflow {
	t.Helper()
	runs := []*model.Workflow{s.run(t, id)}
	for _, task := range runs[0].Tasks {
		if task.SubWorkflowID != "" {
			runs = append(runs, s.family(t, task.SubWorkflowID)...)
		}
	}
	return runs
}

// task waits for the newest attempt with a name, anywhere in a family, to have a status.
func (s *side) task(t testing.TB, id, name string, status model.TaskStatus) (found *model.Task) {
	t.Helper()
	harness.Eventually(t, func() error {
		for _, run := range s.family(t, id) {
			for _, task := range run.Tasks {
				if task.ReferenceTaskName == name {
					found = task
				}
			}
		}
		if found == nil || found.Status != status {
			return fmt.Errorf("task %s is not %s: %s", name, status, brief(s.family(t, id)...))
		}
		return nil
	})
	return found
}

func brief(runs ...*model.Workflow) string {
	var words []string
	for _, run := range runs {
		words = append(words, string(run.Status))
		for _, task := range run.Tasks {
			words = append(words, task.ReferenceTaskName+":"+string(task.Status))
		}
	}
	return strings.Join(words, " ")
}

func (s *side) expect(t testing.TB, id, want string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := brief(s.family(t, id)...); got != want {
			return fmt.Errorf("the family is %s; want %s", got, want)
		}
		return nil
	})
}

func (s *side) answer(t testing.TB, task *model.Task, status model.TaskStatus, output string) {
	t.Helper()
	s.call(t, http.MethodPost, "tasks", fmt.Sprintf(`{"workflowInstanceId": %q, "taskId": %q, "status": %q, "outputData": %s}`,
		task.WorkflowInstanceID, task.TaskID, status, output))
}

func (s *side) poll(t testing.TB, taskType, domain string) []*model.Task {
	t.Helper()
	query := url.Values{"workerid": {"w"}, "timeout": {"0"}}
	if s.real { // its queues may be a second behind
		query.Set("timeout", "2000")
	}
	if domain != "" { // to Conductor an empty one is a domain
		query.Set("domain", domain)
	}
	reply, err := s.Do(t.Context(), http.MethodGet, []string{"tasks", "poll", "batch", taskType}, query, nil)
	must(t, err)
	var tasks []*model.Task
	must(t, json.Unmarshal(reply, &tasks))
	return tasks
}

func attacca(ctx context.Context, args ...string) (stdout, stderr string, code int) {
	var out, notes bytes.Buffer
	code = cli.Main(ctx, args, strings.NewReader(""), &out, &notes)
	return out.String(), notes.String(), code
}

// importRuns returns the outcome of each family by its id.
func importRuns(t testing.TB, from, to *side, flags ...string) map[string]movein.Outcome {
	t.Helper()
	stdout, stderr, _ := attacca(t.Context(), append([]string{"import", "--runs", "--json", "--from", from.url, "--server", to.url}, flags...)...)
	var report movein.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		t.Fatalf("import prints no report: %s%s", stdout, stderr)
	}
	outcomes := map[string]movein.Outcome{}
	for _, family := range report.Families {
		outcomes[family.WorkflowID] = family
	}
	return outcomes
}

// move makes passes until some families have moved, since one may be caught while Conductor is at work on it.
func move(t testing.TB, from, to *side, name string, ids ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		outcomes := importRuns(t, from, to, "--move", "--workflow", name)
		for _, id := range ids {
			switch outcome := outcomes[id]; {
			case passing.MatchString(outcome.Reason):
				return errors.New(outcome.Reason)
			case outcome.Result != movein.Moved && outcome.Result != movein.Earlier || outcome.Reason != "":
				t.Fatalf("%+v\n%s", outcome, brief(from.family(t, id)...))
			}
		}
		return nil
	})
}

var passing = regexp.MustCompile(`is under way|has not started|keeps changing|on Conductor, `)

func wantOutcome(t testing.TB, outcome movein.Outcome, result movein.Result, reason string) {
	t.Helper()
	if outcome.Result != result || !regexp.MustCompile(reason).MatchString(outcome.Reason) {
		t.Errorf("the outcome is %+v; want %s, for the reason %s", outcome, result, reason)
	}
}

// These write the tasks of definitions.

func op(kind, ref, fields string) string {
	return fmt.Sprintf(`{"name": %[2]q, "taskReferenceName": %[2]q, "type": %[1]q%[3]s}`, kind, ref, fields)
}

func input(members string) string { return `, "inputParameters": {` + members + `}` }

func work(ref, members string) string { return op("SIMPLE", ref, input(members)) }

func list(tasks ...string) string { return strings.Join(tasks, ",") }

func fork(ref, joinOn string, branches ...string) string {
	return list(op("FORK_JOIN", ref, `, "forkTasks": [[`+strings.Join(branches, "],[")+`]]`), op("JOIN", ref+"_join", `, "joinOn": [`+joinOn+`]`))
}

func loop(ref string, passes int, members string, body ...string) string {
	return op("DO_WHILE", ref, fmt.Sprintf(`, "loopCondition": "$.%s.iteration < %d", "loopOver": [%s]`, ref, passes, list(body...))+input(members))
}

// child starts a definition that is not registered.
func child(ref, members, tasks, fields string) string {
	return op("SUB_WORKFLOW", ref, input(members)+fmt.Sprintf(
		`, "subWorkflowParam": {"name": %[1]q, "workflowDefinition": {"name": %[1]q, "version": 1, "tasks": [%[2]s]%[3]s}}`, ref, tasks, fields))
}

func defined(ref, fields string) string {
	return fmt.Sprintf(`, "taskDefinition": {"name": %q, %s}`, ref, fields)
}
