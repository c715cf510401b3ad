package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// The call fails, since the error of an HTTP client tends to quote the URL.
const secretWorkflow = `{"name": "pay", "tasks": [
	{"name": "charge", "taskReferenceName": "charge", "inputParameters": {"token": "${workflow.secrets.bank}"}},
	{"name": "notify", "taskReferenceName": "notify", "type": "HTTP", "retryCount": 0, "inputParameters": {"http_request": {
		"method": "POST", "uri": "${workflow.input.url}/?token=${workflow.secrets.bank}",
		"headers": {"Authorization": "Bearer ${workflow.secrets.bank}"}}}}]}`

func TestASecretIsNowhereInTheDataFolderOrTheLog(t *testing.T) {
	t.Parallel()
	const secret, ordinary = "made-up-value-of-a-secret", "made-up-value-of-an-input"
	var sent atomic.Value
	hangsUp := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		sent.Store(r.Header.Get("Authorization"))
		panic(http.ErrAbortHandler)
	}))
	defer hangsUp.Close()

	node := harness.Start(t, harness.Options{})
	node.Register(secretWorkflow)
	node.Must(http.MethodPut, "/secrets/bank", secret, nil)
	id := node.MustStart("pay", map[string]any{"url": hangsUp.URL, "note": ordinary})
	node.Restart() // the generated key must last too
	task := node.AwaitTask("charge")
	if err := node.Complete(task, nil); err != nil {
		t.Fatal(err)
	}
	run := node.AwaitEnd(id)
	if task.InputData["token"] != secret || sent.Load() != "Bearer "+secret || run.Status != "FAILED" {
		t.Fatalf("the worker got %v, the call had %v, and the run is %s", task.InputData, sent.Load(), run.Status)
	}
	node.Kill() // leaves the write-ahead log in place

	stored := readFolder(t, node.Data)
	if !strings.Contains(stored, ordinary) {
		t.Fatal("the run's input cannot be seen in the data folder, so neither could a secret")
	}
	for _, form := range []string{secret, hex.EncodeToString([]byte(secret)), base64.StdEncoding.EncodeToString([]byte(secret))} {
		if strings.Contains(stored, form) {
			t.Errorf("the data folder holds %s; the run: %+v", form, run)
		}
		if strings.Contains(node.Log(), form) {
			t.Errorf("the log holds %s", form)
		}
	}
}

func readFolder(t *testing.T, path string) string {
	t.Helper()
	var all []byte
	folder := os.DirFS(path)
	err := fs.WalkDir(folder, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, file)
		all = append(all, data...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(all)
}
