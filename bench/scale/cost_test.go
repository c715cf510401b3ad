package scale_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
)

// orders returns a list of about size bytes, and how many rows it has.
func orders(size int) (text string, count int) {
	var list []string
	for bytes := 0; bytes < size; bytes += len(list[len(list)-1]) + 1 {
		i := len(list)
		list = append(list, fmt.Sprintf(`{"id":%d,"sku":"K-%05d","name":"Item number %d","qty":%d,"price":%d.25,"tags":["a","b"]}`,
			i, i*7919%100_000, i, i%7, i%90))
	}
	return "[" + strings.Join(list, ",") + "]", len(list)
}

// inSequence defines a workflow of so many equal tasks. Its output is the last one's.
func inSequence(name string, count int, task string) string {
	tasks := make([]string, count)
	for i := range tasks {
		tasks[i] = fmt.Sprintf(`{"name":"step","taskReferenceName":"t%d",%s}`, i, task)
	}
	return fmt.Sprintf(`{"name":%q,"version":1,"schemaVersion":2,"ownerEmail":"a@example.com","tasks":[%s]}`, name, strings.Join(tasks, ","))
}

// BenchmarkScriptCost runs three scripts over an input of 100 KB. In "none", NOOPs stand in their place.
func BenchmarkScriptCost(b *testing.B) {
	list, count := orders(100_000)
	input := `{"rows":` + list + `,"customer":{"tier":"gold"}}`
	const given = `"inputParameters":{"rows":"${workflow.input.rows}","customer":"${workflow.input.customer}"`
	js := func(source string) string {
		return fmt.Sprintf(`"type":"INLINE",%s,"evaluatorType":"javascript","expression":%q}`, given, source)
	}
	jq := func(source string) string {
		return fmt.Sprintf(`"type":"JSON_JQ_TRANSFORM",%s,"queryExpression":%q}`, given, source)
	}
	length := fmt.Sprintf(`"result":%d`, count)
	for _, c := range []struct{ name, task, want string }{
		{"none", `"type":"NOOP",` + given + `}`, ``},
		{"js/length", js(`$.rows.length`), length},
		{"js/field", js(`$.customer.tier`), `"result":"gold"`},
		{"js/row", js(`$.rows[5].qty`), `"result":5`},
		{"js/find", js(`$.rows.find(r => r.id === 40).qty`), `"result":5`},
		{"js/sum", js(`let n = 0; for (let i = 0; i < $.rows.length; i++) n += $.rows[i].qty > -1; n`), length},
		{"js/map", js(`$.rows.filter(r => r.qty > 4).map(r => ({id: r.id, total: r.qty * r.price}))`), `"result":[{"id":5,"total":26.25},`},
		{"js/filter", js(`$.rows.filter(r => r.qty > 4)`), `"result":[{"id":5,"sku":`},
		{"js/whole", js(`JSON.parse(JSON.stringify($)).rows.length`), length},
		{"jq/length", jq(`.rows | length`), length},
		{"jq/field", jq(`.customer.tier`), `"result":"gold"`},
		{"jq/map", jq(`.rows | map(select(.qty > 4) | {id, total: (.qty * .price)})`), `"result":[{"id":5,"total":26.25},`},
		{"jq/filter", jq(`[.rows[] | select(.qty > 4)]`), `"result":[{"id":5,"sku":`},
		{"jq/whole", jq(`tojson | fromjson | .rows | length`), length},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := serve(b)
			s.Register(inSequence("measured", 3, c.task))
			s.reportCost(8, input, c.want)
		})
	}
}

// BenchmarkChildCost runs three sub-workflows, each of one NOOP or of one worker's task. In "none", NOOPs stand in their place.
func BenchmarkChildCost(b *testing.B) {
	const child = `"type":"SUB_WORKFLOW","subWorkflowParam":{"name":"child","version":1},"inputParameters":{"n":"${workflow.input.n}"}`
	for _, c := range []struct{ name, task, inChild, want string }{
		{"none", `"type":"NOOP"`, `"type":"NOOP"`, ``},
		{"noop", child, `"type":"NOOP"`, `"subWorkflowId"`},
		{"worker", child, `"type":"SIMPLE"`, `"done":true`},
	} {
		for _, together := range []int{1, atOnce} {
			b.Run(fmt.Sprint(c.name, "/", together), func(b *testing.B) {
				s := serve(b)
				s.Register(inSequence("child", 1, c.inChild), inSequence("measured", 3, c.task))
				if c.name == "worker" {
					s.completeSteps(false)
				}
				s.reportCost(together, `{"n":1}`, c.want)
			})
		}
	}
}

// BenchmarkStepCost runs workers' tasks in sequence. In "echo" each returns its input.
func BenchmarkStepCost(b *testing.B) {
	large, _ := orders(megabyte)
	for _, c := range []struct {
		name, rows      string
		steps, together int
		echo            bool
	}{
		{name: "3x1MB", rows: large, steps: 3, together: 4},
		{name: "3x1MB-echo", rows: large, steps: 3, together: 4, echo: true},
		{name: "50", rows: "[]", steps: 50, together: atOnce},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := serve(b)
			s.Register(inSequence("measured", c.steps, `"type":"SIMPLE","inputParameters":{"rows":"${workflow.input.rows}"}`))
			s.completeSteps(c.echo)
			s.reportCost(c.together, `{"rows":`+c.rows+`}`, `"done":true`)
		})
	}
}

// completeSteps serves the tasks named "step" until the benchmark ends.
func (s *server) completeSteps(echo bool) {
	var workers errgroup.Group
	for range readers {
		workers.Go(func() error {
			for s.b.Context().Err() == nil {
				var tasks []struct {
					TaskID, WorkflowInstanceID string
					InputData                  json.RawMessage
				}
				if err := s.Call("GET", "/tasks/poll/batch/step?count=1&timeout=500", nil, &tasks); err != nil {
					return err
				}
				for _, task := range tasks {
					if !echo {
						task.InputData = json.RawMessage("null")
					}
					result := fmt.Sprintf(`{"taskId":%q,"workflowInstanceId":%q,"status":"COMPLETED","outputData":{"done":true,"given":%s}}`,
						task.TaskID, task.WorkflowInstanceID, task.InputData)
					if err := s.Call("POST", "/tasks", result, nil); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	s.b.Cleanup(func() { must(s.b, workers.Wait()) })
}

// reportCost makes b.N runs of the workflow "measured", and checks that the output of each has some text.
func (s *server) reportCost(together int, input, want string) {
	s.runTogether(min(together, s.b.N), input, want) // starts script processes, opens connections and prepares statements
	node, database := s.cpuSeconds()
	for left := s.b.N; left > 0; left -= together {
		s.runTogether(min(together, left), input, want)
	}
	nodeAfter, databaseAfter := s.cpuSeconds()
	s.b.ReportMetric(0, "ns/op")
	s.b.ReportMetric(1000*(nodeAfter-node)/float64(s.b.N), "CPU-ms/run")
	if s.db != "" {
		s.b.ReportMetric(1000*(databaseAfter-database)/float64(s.b.N), "database-CPU-ms/run")
	}
}

// runTogether asks about one run at a time, and seldom, so that waiting adds little to the cost.
func (s *server) runTogether(count int, input, want string) {
	ids := make([]string, count)
	var starts errgroup.Group
	for i := range ids {
		starts.Go(func() error { return s.Call("POST", "/workflow/measured", input, &ids[i]) })
	}
	must(s.b, starts.Wait())
	for _, id := range ids {
		var run struct {
			Status string
			Output json.RawMessage
		}
		for pause := 10 * time.Millisecond; ; pause *= 2 {
			if s.Must("GET", "/workflow/"+id+"/status?includeOutput=true", nil, &run); run.Status != "RUNNING" {
				break
			}
			time.Sleep(pause)
		}
		if run.Status != "COMPLETED" || !strings.Contains(string(run.Output), want) {
			s.b.Fatalf("a run is %s with the output %.200s, which should have %s", run.Status, run.Output, want)
		}
	}
}

// cpuSeconds is of the node with its script processes, and of its sessions in a PostgreSQL on this machine.
func (s *server) cpuSeconds() (node, database float64) {
	address, err := url.Parse(s.db)
	must(s.b, err)
	processes, err := procfs.AllProcs()
	must(s.b, err)
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			continue // it has ended
		}
		const ticksPerSecond = 100
		if stat.PID == s.PID() || stat.PPID == s.PID() {
			node += stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/ticksPerSecond
		} else if s.db != "" && stat.Comm == "postgres" {
			title, _ := process.CmdLine()
			if slices.Contains(strings.Fields(strings.Join(title, " ")), strings.TrimPrefix(address.Path, "/")) {
				database += stat.CPUTime()
			}
		}
	}
	return node, database
}
