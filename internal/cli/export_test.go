package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

const everyKind = `
{name: charge, retryCount: 3, retryDelaySeconds: 5}
---
name: order
version: 2
callbacks: [{url: "https://ann:hunter2@example.test/done", headers: {X-Token: hunter2, X-Other: "${workflow.secrets.other}"}}]
maskedFields: [card]
tasks: [{name: charge, taskReferenceName: pay, type: SIMPLE, optional: false}]
---
{name: on_paid, event: "conductor:paid", active: true, actions: [{action: start_workflow, start_workflow: {name: order}}]}
---
{name: yearly, cronExpression: "@yearly", startWorkflowRequest: {name: order, input: {card: hunter2}}}
---
{name: failures, type: RUN_FAILED, url: "https://example.test/alerts", headers: {Authorization: Bearer hunter2}}
`

func put(t *testing.T, folder, name, text string) {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// filesOf returns the text of each file, by its path in the folder.
func filesOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(folder, path))
		files[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestExportWritesNoDefaultsOrCredentialsAndApplyingKeepsThem(t *testing.T) {
	t.Parallel()
	n, folder := serve(t), t.TempDir()
	n.apply(everyKind)
	n.call("export", folder).exits(0, `^5 written`)
	files := filesOf(t, folder)
	_, task, _ := strings.Cut(files["tasks/charge.yaml"], "\n")
	equal(t, "the task", task, "name: charge\nretryDelaySeconds: 5\n")
	equal(t, "a workflow's tasks", strings.HasSuffix(files["workflows/order.v2.yaml"], "tasks:\n  - name: charge\n    taskReferenceName: pay\n"), true)
	equal(t, "a credential is written", strings.Contains(fmt.Sprint(files), "hunter2"), false)
	n.call("diff", folder, "--prune", "--namespace=default").exits(0, `0 to update, 0 to delete, 5 unchanged`)

	put(t, folder, "workflows/order.v3.yaml", strings.Replace(files["workflows/order.v2.yaml"], "version: 2", "version: 3", 1))
	put(t, folder, "alerts/failures.yaml", files["alerts/failures.yaml"]+"groupSeconds: 1\n")
	diff := n.call("diff", folder).exits(1, `^\+groupSeconds: 1$`, `^--- \(none\)\n\+\+\+ .*order.v3.yaml: workflow "order" version 3`)
	equal(t, "a credential is shown", strings.Contains(diff.output(), "hunter2"), false)
	n.call("apply", folder).exits(0, `1 created, 1 updated, 4 unchanged`)
	withCredentials := strings.NewReplacer("version: 2", "version: 3", "type: RUN_FAILED", "type: RUN_FAILED, groupSeconds: 1").Replace(everyKind)
	n.call("diff", write(t, "a.yaml", withCredentials)).exits(1, `1 to update, 0 to delete, 4 unchanged`, `"yearly"\n@@ a credential differs, or the server does not show it`)

	serve(t).call("apply", folder).exits(1, `failures.yaml:\d+:\d+: error: .*give the real one`, `yearly.yaml.*masked value`, `nothing was written`)
}

func TestExportedNamesAndPayloadsSurvive(t *testing.T) {
	t.Parallel()
	names := []string{"Order", "order", "ORDER", "order.v1", "a/b", "a_b", "../up", "con", "NUL.x", ".hidden", "-x", "no", "1e3", "a b", "订单", "é", "e\u0301", `a\b`, "a*?", strings.Repeat("long", 50)}
	values := []string{`"no"`, `"1e3"`, `"~"`, `1e3`, `1.10`, `12345678901234567890123`, `null`, `"a\n  b\n"`, `" a\n"`, `"\u0000"`, `"\ud800"`, `{"optional":false}`, `[[],{}]`, `"${workflow.input.a}"`}
	r := rand.New(rand.NewPCG(3, 4))
	payload := func() string {
		var members []string
		for _, i := range r.Perm(len(names))[:r.IntN(5)] {
			key, _ := json.Marshal(names[i])
			members = append(members, fmt.Sprintf("%s:%s", key, values[r.IntN(len(values))]))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	var source strings.Builder
	for _, name := range names {
		quoted, _ := json.Marshal(name)
		fmt.Fprintf(&source, `{"name":%s,"retryCount":%d,"inputTemplate":%s}`, quoted, r.IntN(5), payload())
		fmt.Fprintf(&source, `{"name":%s,"restartable":%t,"variables":%s,"tasks":[{"name":"s","taskReferenceName":"s","type":"SWITCH","evaluatorType":"value-param",
			"expression":"v","inputParameters":{"v":1},"decisionCases":{"no":[{"name":"a","taskReferenceName":"a","retryCount":0,"inputParameters":%s}],
			"1":[{"name":"b","taskReferenceName":"b","description":"","taskDefinition":{"name":"b"}}]}}]}`, quoted, r.IntN(2) == 0, payload(), payload())
	}
	n, other, folder, original := serve(t), serve(t), t.TempDir(), write(t, "all.json", source.String())
	n.call("apply", original).exits(0)
	n.call("export", folder).exits(0)
	distinct := map[string]bool{}
	for path := range filesOf(t, folder) {
		distinct[strings.ToLower(path)] = true
		equal(t, path+" is safe", strings.Count(path, "/") == 1 && !strings.ContainsAny(path, `\*? `) && !strings.Contains(path, "/con."), true)
	}
	equal(t, "files", len(distinct), 2*len(names))
	n.call("apply", folder).exits(0, `^0 created, 0 updated, 40 unchanged`)
	other.call("apply", folder).exits(0, `^40 created`)
	other.call("diff", original).exits(0)
	other.call("export", folder).exits(0, `^0 written, 0 removed, 40 unchanged`)
	other.call("apply", write(t, "one.yaml", "{name: order, retryCount: 1}"), "--prune", "--namespace=default", "--force").exits(0, `39 deleted`)
	other.call("export", t.TempDir()).exits(0, `^1 written`)
}

func TestASecondExportSparesWhatPeopleWrote(t *testing.T) {
	t.Parallel()
	n, folder := serve(t), t.TempDir()
	n.call("export", folder).exits(1, `has no definitions`)
	n.apply(`[{name: gone}, {name: edited}, {name: changed}, {name: own}, {name: crlf}]`)
	put(t, folder, "mine.yaml", "# my comment\nname: own\n")
	put(t, folder, "compose.yaml", "services: {}\n")
	n.call("export", folder).exits(0, `^4 written, 0 removed, 1 unchanged`)
	files := filesOf(t, folder)
	put(t, folder, "tasks/copy.yaml", strings.Replace(files["tasks/gone.yaml"], "gone", "copy", 1))
	put(t, folder, "tasks/edited.yaml", files["tasks/edited.yaml"]+"retryCount: 9\n")
	put(t, folder, "tasks/crlf.yaml", strings.ReplaceAll(files["tasks/crlf.yaml"], "\n", "\r\n"))
	n.call("apply", write(t, "a.yaml", `[{name: edited}, {name: changed, retryCount: 1}, {name: own}]`), "--prune", "--namespace=default").exits(0, `2 deleted`)

	n.call("export", folder).exits(1, `^removed .*gone.yaml`, `^removed .*crlf.yaml`, `^stale .*copy.yaml`, `^differs .*edited.yaml`, `^written .*changed.yaml`)
	files = filesOf(t, folder)
	equal(t, "files", len(files), 5)
	equal(t, "the edit is kept", strings.Contains(files["tasks/edited.yaml"], "retryCount: 9"), true)
	equal(t, "the user's file", files["mine.yaml"], "# my comment\nname: own\n")
	n.call("export", folder, "--force").exits(0, `^written .*edited.yaml`, `^stale .*copy.yaml`)
}

func TestDiffTellsAnErrorFromADifference(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.call("diff", write(t, "a.yaml", "name: [")).exits(2, `malformed YAML`)
	n.call("diff", write(t, "a.yaml", "{name: a, tasks: []}")).exits(2, `error: tasks`)
	file := write(t, "a.yaml", "name: a")
	n.call("diff", file, "--json").exits(1, `"action": "created"`, `"diff": ".*\+name: a`)
	n.stop()
	n.call("diff", file).exits(2, `no answer from`)
}

func TestPruneKeepsWhatIsStillNeeded(t *testing.T) {
	t.Parallel()
	n, folder := serve(t), t.TempDir()
	const flow = "{name: %s, version: %d, tasks: [{name: %s, taskReferenceName: a}]}\n---\n"
	n.apply(fmt.Sprintf(strings.Repeat(flow, 6), "shop_open", 1, "shop_used", "shop_open", 2, "a", "shop_child", 1, "a", "shop_child", 2, "a", "other", 1, "a", "shop_main", 1, "a") +
		`[{name: shop_used}, {name: shop_unused}]`)
	n.apply(`{name: shop_agent, model: openai/a, tools: [{name: shop_tool}]}`)
	n.start("shop_open", "--version=1")
	job := &model.Job{Name: "shop_job", Size: 1, Concurrency: 1, Attempts: 1, LeaseSeconds: 30, Schedule: &model.JobSchedule{CronExpression: "@yearly"}}
	if _, err := clientOf(t, n).RegisterJob(t.Context(), job, model.JobWork); err != nil {
		t.Fatal(err)
	}
	n.call("apply", folder, "--prune", "--prefix=shop_").exits(1, `there is no .json`)
	put(t, folder, "skill.yaml", "{id: risk, before: a, tasks: [{name: risk, taskReferenceName: risk}]}")
	put(t, folder, "main.test.yaml", "tests: [{name: a, workflow: shop_main}]")
	n.call("apply", folder, "--prune", "--prefix=shop_").exits(1, `there is no definition in it`)
	n.call("apply", write(t, "a.yaml", "name: stranger"), "--prune", "--prefix=shop_").exits(1, `to delete: task "shop_unused"`, `nothing was written: the files have none`)

	put(t, folder, "main.yaml", "{name: shop_main, tasks: [{name: a, taskReferenceName: a, type: SUB_WORKFLOW, subWorkflowParam: {name: shop_child}},"+
		"{name: b, taskReferenceName: b, type: AGENT, inputParameters: {agentType: conductor, name: shop_agent, prompt: a}}]}")
	n.call("apply", folder, "--prune", "--namespace=default", "--prefix=").exits(2, `--prefix is empty`)
	n.call("apply", folder, "--prune").exits(2, `needs a --prefix or a --namespace`)
	n.call("diff", folder, "--prune", "--prefix=shop_").exits(1, `^-name: shop_unused`, `3 to delete`)
	n.call("apply", folder, "--prune", "--prefix=shop_").exits(0,
		`^deleted +task "shop_unused"`, `^deleted +workflow "shop_open" version 2`, `^deleted +workflow "shop_child" version 1`, `3 deleted, 10 kept`, `"shop_tool": agent "shop_agent"`,
		`"shop_open" version 1: it has 1 open run`, `"shop_used": workflow "shop_open" version 1 uses it`, `"shop_child" version 2: workflow "shop_main"`,
		`schedule "shop_job": a job`, `agent "shop_agent": workflow "shop_main"`)
	n.call("diff", folder, "--prune", "--prefix=shop_").exits(0)
	n.call("list", "workflows").exits(0, `^other`)

	exported := t.TempDir()
	n.call("export", exported).exits(0, `agents.shop_agent.yaml`, `shop_job.v1.yaml`)
	n.call("diff", exported).exits(0)
	put(t, exported, "agent.test.yaml", `tests: [{name: a, workflow: shop_agent, input: {prompt: a}, expect: {output: {result: b}},
  mocks: {LLM_CHAT_COMPLETE: [{toolCalls: [{name: shop_tool}]}, {text: b}], shop_tool: {}}}]`)
	launch(t, "test", exported).exits(0)
}

func TestPruneKeepsWhatAnOpenRunHasYetToCall(t *testing.T) {
	t.Parallel()
	n := serve(t)
	const parent = "{name: parent, tasks: [{name: w, taskReferenceName: w, type: WAIT}%s]}\n---\n"
	const child = "{name: child, version: %d, tasks: [{name: a, taskReferenceName: a, type: NOOP}]}"
	n.apply(fmt.Sprintf(parent+child, ", {name: s, taskReferenceName: s, type: SUB_WORKFLOW, subWorkflowParam: {name: child}}", 1))
	id := n.start("parent")
	file := write(t, "a.yaml", fmt.Sprintf(parent, ""))
	for range 2 {
		n.call("apply", file, "--prune", "--namespace=default").exits(0, `^kept +workflow "child" version 1: an open run of workflow "parent"`)
	}
	// The run is bound to the version that was the latest as it began.
	file = write(t, "a.yaml", fmt.Sprintf(parent+child, "", 2))
	n.call("apply", file, "--prune", "--namespace=default").exits(0, `^kept +workflow "child" version 1`)
	n.call("signal", id).exits(0)
	n.expect(id, "COMPLETED w:COMPLETED s:COMPLETED")
	n.call("apply", file, "--prune", "--namespace=default").exits(0, `^deleted +workflow "child" version 1`)
}

func TestPruneDoubtsAPartOfAnExport(t *testing.T) {
	t.Parallel()
	n, folder := serve(t), t.TempDir()
	n.apply(everyKind)
	n.call("export", folder).exits(0)
	n.call("apply", filepath.Join(folder, "workflows"), "--prune", "--namespace=default").exits(1, `the folder .*handlers is left out`)
	n.apply(`[{name: a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f}]`)
	n.call("apply", folder, "--prune", "--namespace=default").exits(1, `the files lack most of the server's tasks. If 6 definitions should go`)
}

func clientOf(t *testing.T, n *node) *client.Client {
	t.Helper()
	c, err := client.New(n.url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestAWebhookKeepsItsAddressAndKey(t *testing.T) {
	t.Parallel()
	n, folder := serve(t), t.TempDir()
	n.apply(`[{name: a, verifier: HEADER_BASED, headers: {X-Token: hunter2}}, {name: b, verifier: STRIPE, secretValue: "${workflow.secrets.b}"}]`)
	n.call("export", folder).exits(0, `^2 written`)
	files := filesOf(t, folder)
	equal(t, "a key or a host is written", strings.Contains(fmt.Sprint(files), "hunter2") || strings.Contains(fmt.Sprint(files), "127.0.0.1"), false)
	n.call("diff", folder).exits(0)
	n.call("diff", write(t, "a.yaml", "{name: a, verifier: HEADER_BASED}")).exits(0)
	rotated := n.call("diff", write(t, "a.yaml", "{name: a, verifier: HEADER_BASED, headers: {X-Token: hunter3}}")).exits(1, `a credential differs`)
	equal(t, "a key is shown", strings.Contains(rotated.output(), "hunter3"), false)
	n.call("apply", write(t, "a.yaml", "{name: c, verifier: STRIPE}")).exits(1, `secretValue needs a value`, `nothing was written`)

	n.call("apply", write(t, "a.yaml", files["webhooks/a.yaml"]+"sourcePlatform: shop\n"), "--prune", "--namespace=default").exits(0, `1 updated.*1 deleted`)
	webhook, err := clientOf(t, n).Webhook(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, webhook.URL, strings.NewReader("{}"))
	request.Header.Set("X-Token", "hunter2")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	equal(t, "a delivery's status", reply.StatusCode, http.StatusOK)
}

func TestAnAgentIsAppliedExportedAndPruned(t *testing.T) {
	t.Parallel()
	n, folder, exported := serve(t), t.TempDir(), t.TempDir()
	const config = "name: helper\nmodel: openai/a\ncredentials:\n  - bank\ntools:\n  - name: pay\n"
	put(t, folder, "helper.yaml", config)
	put(t, folder, "pay.yaml", "{name: pay, retryCount: 1}")
	n.call("apply", folder).exits(0, `^created +agent "helper"`)
	n.call("diff", folder, "--prune", "--namespace=default").exits(0, `0 to delete, 2 unchanged`)
	n.call("export", exported).exits(0, `^2 written`)
	_, text, _ := strings.Cut(filesOf(t, exported)["agents/helper.yaml"], "\n")
	equal(t, "the export", strings.Contains(text, "model: openai/a") && !strings.Contains(text, "taskReferenceName"), true)
	serve(t).call("apply", exported).exits(0, `^2 created`)

	compiled := n.call("agent", "compile", filepath.Join(folder, "helper.yaml")).exits(0).stdout.String()
	n.call("diff", write(t, "a.json", compiled)).exits(0)
	launch(t, "validate", folder, write(t, "a.json", compiled)).exits(1, `is defined differently`)
	n.call("apply", write(t, "a.json", strings.Replace(compiled, "{", `{"ownerEmail": "ann@example.test",`, 1))).exits(0, `^updated +workflow "helper"`)
	n.call("diff", folder, "--prune", "--namespace=default").exits(1, `its workflow is not what the config compiles to`, `0 to delete`)
	n.call("export", exported).exits(0, `^1 written`)
	equal(t, "an edit is exported", strings.Contains(fmt.Sprint(filesOf(t, exported)), "ann@example.test"), true)

	put(t, folder, "helper.yaml", config+"maxTurns: 3\n")
	n.call("diff", folder).exits(1, `^\+maxTurns: 3$`)
	n.call("apply", folder).exits(0, `^updated +agent "helper"`)
	n.call("apply", filepath.Join(folder, "pay.yaml"), "--prune", "--namespace=default").exits(0, `^deleted +agent "helper"`)

	n.apply("{name: helper, tasks: [{name: a, taskReferenceName: a}]}")
	n.call("apply", folder).exits(1, `helper.yaml:1:1: error: .* is no agent`, `nothing was written`)
	n.call("apply", write(t, "a.yaml", "name: other\nmodel: openai/a\nmaxTurn: 3")).exits(1, `a.yaml:3:\d+: error: maxTurn: is not supported`)
}

func TestACredentialInAPayloadStaysOutOfFilesAndDiffs(t *testing.T) {
	t.Parallel()
	n, folder := serve(t), t.TempDir()
	const flow = `
name: w
tasks:
  - {name: call, taskReferenceName: call, inputParameters: {uri: "https://ann:hunter2@example.test", headers: {Authorization: Bearer hunter2}}}
  - {name: own, taskReferenceName: own, inputParameters: {uri: "https://ann:${workflow.input.word}@example.test", password: none}}
---
{name: helper, model: openai/a, tools: [{name: t, toolType: http, config: {url: "https://example.test", headers: {X-Api-Key: hunter2hunter2}}}]}`
	shown := n.call("diff", write(t, "a.yaml", flow)).exits(1, `ann:\$\{workflow.input.word\}@`, `password: none`).output()
	n.apply(flow)
	n.call("export", folder).exits(0, `tasks\[call\].inputParameters.uri looks like a credential`)
	files := filesOf(t, folder)
	equal(t, "a credential is shown", strings.Contains(fmt.Sprint(files, shown), "hunter2"), false)
	n.call("diff", folder).exits(0)

	const first = "tasks:\n  - {name: first, taskReferenceName: first}\n"
	put(t, folder, "workflows/w.v1.yaml", strings.Replace(files["workflows/w.v1.yaml"], "tasks:\n", first, 1))
	n.call("apply", folder).exits(0, `1 updated`)
	n.call("diff", write(t, "a.yaml", strings.Replace(flow, "tasks:\n", first, 1))).exits(0)
	serve(t).call("apply", folder).exits(1, `w.v1.yaml.*none is stored there`, `helper.yaml.*none is stored there`, `nothing was written`)
}

func TestPruneFollowsTheNamesInPayloads(t *testing.T) {
	t.Parallel()
	n := serve(t)
	const staying = `
name: main
tasks:
  - {name: w, taskReferenceName: w, type: WAIT}
  - {name: a, taskReferenceName: a, type: DYNAMIC, dynamicTaskNameParam: q, inputParameters: {q: by_dynamic}}
  - {name: b, taskReferenceName: b, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskName: by_fork, forkTaskInputs: [1]}}
  - {name: c, taskReferenceName: c, type: JOIN}
  - {name: d, taskReferenceName: d, type: FORK_JOIN_DYNAMIC, inputParameters: {forkTaskWorkflow: forked, forkTaskInputs: [1]}}
  - {name: e, taskReferenceName: e, type: JOIN}
  - {name: f, taskReferenceName: f, type: SUB_WORKFLOW, subWorkflowParam: {name: "ship_${workflow.input.by}"}}
---
name: on_x
event: conductor:x
actions:
  - {action: start_agent, start_agent: {name: started, prompt: a}}
  - {action: add_skill, add_skill: {workflowId: "${id}", skill: {id: s, tasks: [{name: by_skill, taskReferenceName: s}]}}}
---
{name: boss, model: openai/a, tools: [{name: ask, toolType: agent_tool, config: {agentConfig: {name: asked, external: true}}}]}
`
	n.apply(staying + `---
- {name: by_dynamic}
- {name: by_fork}
- {name: by_skill}
- {name: by_rollout}
- {name: started, model: openai/a}
- {name: asked, model: openai/a}
- {name: forked, tasks: [{name: a, taskReferenceName: a}]}
- {name: ship_sea, tasks: [{name: a, taskReferenceName: a}]}
- {name: unused, tasks: [{name: a, taskReferenceName: a}]}`)
	task := model.NewWorkflowTask()
	task.Name, task.TaskReferenceName = "by_rollout", "r"
	rollout := model.RolloutRequest{Name: "r", WorkflowName: "forked", IncludeFuture: true, Skill: &model.Skill{ID: "r", Version: 1, Tasks: []*model.WorkflowTask{task}}}
	if _, err := clientOf(t, n).CreateRollout(t.Context(), rollout); err != nil {
		t.Fatal(err)
	}
	id, file := n.start("main"), write(t, "a.yaml", staying)
	n.call("apply", file, "--prune", "--namespace=default").exits(0, `^deleted +workflow "unused"`, `"ship_sea" version 1: an open run`, `1 deleted, 8 kept`)
	n.call("terminate", id).exits(0)
	n.call("diff", file, "--prune", "--namespace=default").exits(1, `"ship_sea" version 1: warning: it goes, though workflow "main"`, `1 to delete`)
}

func TestLinkedFoldersAreRead(t *testing.T) {
	t.Parallel()
	folder, other := t.TempDir(), t.TempDir()
	put(t, folder, "a.yaml", "name: a")
	put(t, other, "b.yaml", "name: b")
	if err := errors.Join(os.Symlink(other, filepath.Join(folder, "shared")), os.Symlink(folder, filepath.Join(other, "back"))); err != nil {
		t.Fatal(err)
	}
	launch(t, "validate", folder).exits(0, `^2 definitions`)
}
