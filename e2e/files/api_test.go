package files

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func TestSignedURLs(t *testing.T) {
	t.Parallel()
	home := serve(t, inFolder(t))
	r := home.through(home.CreateNamespace("team"))
	run, page := r.open(), []byte("<script>alert(1)</script>")
	file, path := r.begin(model.FileRequest{WorkflowID: run, FileName: "骑手\r\n\".html", ContentType: "text/html"})
	other, _ := r.begin(model.FileRequest{WorkflowID: run})
	address, query, _ := strings.Cut(file.UploadURL, "?")
	otherAddress, _, _ := strings.Cut(other.UploadURL, "?")

	r.send(http.StatusForbidden, "PUT", address, page)
	r.send(http.StatusForbidden, "PUT", otherAddress+"?"+query, page)
	r.send(http.StatusForbidden, "PUT", strings.Replace(file.UploadURL, "expires=", "expires=1", 1), page)
	_, inHome := r.send(http.StatusNotFound, "PUT", strings.Replace(file.UploadURL, "/ns/team", "", 1), page)
	if _, inNone := r.send(http.StatusNotFound, "PUT", strings.Replace(file.UploadURL, "/ns/team", "/ns/none", 1), page); !bytes.Equal(inHome, inNone) {
		t.Errorf("a stranger can tell which namespaces exist: %s and %s", inHome, inNone)
	}
	r.advance(61 * time.Second)
	r.send(http.StatusForbidden, "PUT", file.UploadURL, page)
	r.refuses(http.StatusBadRequest, "POST", path+"/upload-complete", nil)

	var again model.FileUploadURL
	r.Must("GET", path+"/upload-url", nil, &again)
	r.send(http.StatusNoContent, "PUT", again.UploadURL, page)
	r.refuses(http.StatusBadRequest, "GET", path+"/download-url", nil)
	var completed model.FileUploadComplete
	if r.Must("POST", path+"/upload-complete", nil, &completed); completed.ContentHash != fmt.Sprintf("%x", sha256.Sum256(page)) {
		t.Errorf("the upload ends with %+v", completed)
	}
	r.refuses(http.StatusConflict, "POST", path+"/upload-complete", nil)
	r.send(http.StatusConflict, "PUT", again.UploadURL, noise(3))
	r.send(http.StatusForbidden, "GET", again.UploadURL, nil)

	var download model.FileDownloadURL
	r.Must("GET", path+"/download-url", nil, &download)
	r.send(http.StatusForbidden, "PUT", download.DownloadURL, page)
	header, got := r.send(http.StatusOK, "GET", download.DownloadURL, nil)
	if !bytes.Equal(got, page) || header.Get("Content-Type") != "text/html" || header.Get("X-Content-Type-Options") != "nosniff" ||
		header.Get("Content-Disposition") != "attachment; filename*=utf-8''%E9%AA%91%E6%89%8B%0D%0A%22.html" ||
		!strings.HasPrefix(header.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("the download is %q with %v", got, header)
	}
	if header, _ := r.send(http.StatusOK, "GET", download.DownloadURL, nil, "Sec-Fetch-Dest", "script"); header.Get("Content-Type") != "application/octet-stream" {
		t.Errorf("a page could run the file as %s", header.Get("Content-Type"))
	}
}

func TestAURLWorksOnAnyNode(t *testing.T) {
	t.Parallel()
	shared := inPostgres(t)
	second := serve(t, shared)
	shared.config.PublicURL = second.URL + "/"
	first := serve(t, shared)
	run := first.open()
	file, path := first.begin(model.FileRequest{WorkflowID: run})
	if !strings.HasPrefix(file.UploadURL, second.API()) {
		t.Fatalf("%s is not on --public-url", file.UploadURL)
	}
	first.send(http.StatusNoContent, "PUT", file.UploadURL, noise(chunk+1))
	first.Must("POST", path+"/upload-complete", nil, nil)
	first.has(run, file.Handle, noise(chunk+1))
}

func TestOnlyAncestorsAndDescendantsRead(t *testing.T) {
	t.Parallel()
	r := serve(t, inFolder(t))
	sub := func(ref, name string) string {
		return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q, "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": %q}}`, ref, name)
	}
	r.Register(`{"name": "leaf", "tasks": [{"name": "leaf", "taskReferenceName": "leaf"}]}`,
		`{"name": "cleanup", "tasks": [{"name": "cleanup", "taskReferenceName": "cleanup"}]}`,
		`{"name": "middle", "failureWorkflow": "cleanup", "tasks": [`+sub("down", "leaf")+`]}`,
		`{"name": "top", "tasks": [`+sub("first", "leaf")+`, `+sub("second", "middle")+`]}`)
	top := r.MustStart("top", nil)
	task := r.AwaitTask("leaf")
	sibling := task.WorkflowInstanceID
	r.ok(r.Complete(task, nil))
	task = r.AwaitTask("leaf")
	leaf := task.WorkflowInstanceID
	run, err := r.Workflow(leaf)
	r.ok(err)
	middle := run.ParentWorkflowID
	r.Must("POST", "/tasks", map[string]string{"workflowInstanceId": leaf, "taskId": task.TaskID, "status": "FAILED_WITH_TERMINAL_ERROR"}, nil)
	cleanup := r.AwaitTask("cleanup").WorkflowInstanceID

	fromTop, fromMiddle, fromLeaf := r.write(top, noise(1)), r.write(middle, noise(2)), r.write(leaf, noise(3))
	r.has(leaf, fromTop, noise(1))
	r.has(top, fromLeaf, noise(3))
	r.has(cleanup, fromTop, noise(1))
	r.has(cleanup, fromMiddle, noise(2))
	for _, stranger := range []string{sibling, r.open(), "no-run"} {
		_, err := r.read(stranger, fromLeaf)
		r.fails("another run's read", err, client.ErrForbidden)
	}
	_, path := r.begin(model.FileRequest{WorkflowID: leaf})
	r.refuses(http.StatusForbidden, "GET", strings.Replace(path, leaf, top, 1)+"/upload-url", nil)
}

func TestRoles(t *testing.T) {
	t.Parallel()
	p := inFolder(t)
	admin := harness.MakeKey(t, "admin", "--role", "admin", "--data", p.config.Data)
	r := serve(t, p)
	r.Key = admin
	as := func(key string) rig {
		var made struct{ Secret string }
		r.Must("POST", "/keys", key, &made)
		c := *r.Client
		c.Key = made.Secret
		return r.through(&c)
	}
	viewer, worker := as(`{"name": "v", "role": "viewer"}`), as(`{"name": "w", "role": "worker", "taskTypes": ["work"]}`)
	other := as(`{"name": "o", "role": "worker", "taskTypes": ["other"]}`)
	run := r.open()
	own := model.FileRequest{WorkflowID: run, TaskID: r.AwaitTask("work").TaskID}
	viewer.refuses(http.StatusForbidden, "POST", "/files", own)
	other.refuses(http.StatusForbidden, "POST", "/files", own)
	worker.refuses(http.StatusForbidden, "POST", "/files", model.FileRequest{WorkflowID: run})
	worker.refuses(http.StatusForbidden, "POST", "/files", model.FileRequest{WorkflowID: r.open(), TaskID: own.TaskID})
	file, path := worker.begin(own)
	other.refuses(http.StatusForbidden, "GET", path+"/upload-url", nil)
	r.send(http.StatusNoContent, "PUT", file.UploadURL, noise(4))
	worker.Must("POST", path+"/upload-complete", nil, nil)
	viewer.has(run, file.Handle, noise(4))
	r.send(http.StatusUnauthorized, "GET", r.API()+path+"/content", nil)

	// A payload is judged as if it had been in the request.
	operator := as(`{"name": "op", "role": "operator"}`)
	code := `{"steps": [{"name": "a", "taskReferenceName": "a", "type": "HTTP", "inputParameters": {"uri": "${workflow.secrets.bank}"}}]}`
	operator.refuses(http.StatusForbidden, "POST", "/workflow", `{"name": "w", "input": `+code+`}`)
	operator.refuses(http.StatusForbidden, "POST", "/workflow", `{"name": "w", "externalInputPayloadStoragePath": "`+operator.payload("workflow_input", code)+`"}`)
}

// payload uploads one, and returns its path.
func (r rig) payload(payloadType, content string) string {
	r.t.Helper()
	var location model.ExternalStorageLocation
	r.Must("GET", "/workflow/external-storage-location?path=&operation=write&payloadType="+payloadType, nil, &location)
	r.send(http.StatusNoContent, "PUT", location.URI, []byte(content))
	return location.Path
}

func TestExternalPayloads(t *testing.T) {
	t.Parallel()
	p := inFolder(t)
	p.config.Limits.Body = 1 << 10
	r := serve(t, p)
	run, task := r.open(), r.AwaitTask("work")
	naming := func(path string) map[string]any {
		return map[string]any{"workflowInstanceId": run, "taskId": task.TaskID, "status": "COMPLETED", "externalOutputPayloadStoragePath": path}
	}
	file, _ := model.FileID(r.write(run, []byte("{}")))
	for _, path := range []string{r.payload("TASK_OUTPUT", "[1]"), r.payload("TASK_OUTPUT", `{"a":`), r.payload("TASK_OUTPUT", ""), file + ".json", "\x00"} {
		r.refuses(http.StatusBadRequest, "POST", "/tasks", naming(path))
	}
	var location model.ExternalStorageLocation
	r.Must("GET", "/tasks/externalstoragelocation?operation=WRITE&payloadType=TASK_OUTPUT", nil, &location)
	r.send(http.StatusRequestEntityTooLarge, "PUT", location.URI, noise(1<<10+1))
	r.refuses(http.StatusBadRequest, "POST", "/tasks", naming(location.Path))

	unused := r.payload("TASK_OUTPUT", "{}")
	r.advance(61 * time.Minute)
	r.awaitLeft(1)
	r.refuses(http.StatusBadRequest, "POST", "/tasks", naming(unused))

	run, task = r.open(), harness.Task{}
	for task.WorkflowInstanceID != run {
		task = r.AwaitTask("work")
	}
	path := r.payload("TASK_OUTPUT", `{"rows": 3}`)
	r.refuses(http.StatusNotFound, "GET", "/files/payloads/"+strings.TrimSuffix(path, ".json")+"/content", nil)
	r.Must("POST", "/tasks/update-v2", naming(path), nil)
	r.Must("POST", "/tasks", naming(path), nil)
	if output := r.AwaitEnd(run).Output; output["rows"] != 3.0 {
		t.Errorf("the output is %v", output)
	}
	r.remove(run)
	r.awaitLeft(1)
}

func TestADamagedFileIsNeverReadWhole(t *testing.T) {
	t.Parallel()
	r := serve(t, inFolder(t))
	run, content := r.open(), noise(chunk)
	handle := r.write(run, content)
	id, _ := model.FileID(handle)
	content[7]++
	for _, damaged := range [][]byte{content, content[:100]} {
		r.ok(os.WriteFile(onlyFile(r), damaged, 0o600))
		response, err := http.Get(r.API() + "/files/" + run + "/" + id + "/content")
		if err == nil {
			_, err = io.ReadAll(response.Body)
			response.Body.Close()
		}
		if err == nil {
			t.Errorf("%d damaged bytes were sent as if they were sound", len(damaged))
		}
	}
}

func TestATransferIsHeldOnlyToItsPauses(t *testing.T) {
	t.Parallel()
	p := inFolder(t)
	p.config.Limits.ClientTimeout, p.config.Limits.Body = 2*time.Second, 1<<10
	r := serve(t, p)
	run := r.open()
	rest, done := stall(r, r.sdk, run)
	for began := time.Now(); time.Since(began) < 2500*time.Millisecond; time.Sleep(20 * time.Millisecond) {
		_, err := rest.Write(noise(100))
		r.ok(err)
	}
	rest.Close()
	r.ok(<-done)
	stall(r, r.sdk, run)
	r.awaitLeft(1)
}

func TestAStepThatReadsOneFileCanWriteAnother(t *testing.T) {
	t.Parallel()
	p := inFolder(t)
	p.config.Limits.RequestMemory = 1 << 10 // room for one transfer
	r := serve(t, p)
	run := r.open()
	handle := r.write(run, noise(9))
	rest, done := stall(r, r.sdk, run)
	r.has(run, handle, noise(9))
	rest.Close()
	r.ok(<-done)
}

func TestAFormIsNotTakenForItsFile(t *testing.T) {
	t.Parallel()
	r := serve(t, inFolder(t))
	r.send(http.StatusBadRequest, "POST", r.API()+"/files/"+r.open(), noise(9), "Content-Type", "multipart/form-data; boundary=x")
}
