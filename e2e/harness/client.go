package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"
)

// Client calls a server's API. Methods that return an error suit any goroutine; the others fail
// the test, and belong to its goroutine.
type Client struct {
	URL  string // the server's root, without /api
	Key  string // the secret of an access key, if any
	t    testing.TB
	http *http.Client
}

// Workflow is what tests read of a run. It is apart from the server's own types, so that a change
// to those cannot hide a change on the wire.
type Workflow struct {
	WorkflowID, ParentWorkflowID, Status, ReasonForIncompletion string
	Input, Output                                               map[string]any
	Tasks                                                       []Task
}

// Task is what tests read of one attempt at a task.
type Task struct {
	TaskID, WorkflowInstanceID, TaskType, ReferenceTaskName string
	Status, ReasonForIncompletion, WorkerID, SubWorkflowID  string
	RetryCount, PollCount, ResponseTimeoutSeconds           int
	ScheduledTime, StartTime, EndTime                       int64
	InputData, OutputData                                   map[string]any
}

// StatusError is a reply whose status is not 2xx.
type StatusError struct {
	Request string
	Status  int
	Header  http.Header
	Body    string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s: status %d: %s", e.Request, e.Status, e.Body)
}

// NewClient returns a client of the server or proxy at root.
func NewClient(t testing.TB, root string) *Client {
	return &Client{URL: root, t: t, http: &http.Client{Transport: newTransport(t), Timeout: Patience}}
}

func newTransport(t testing.TB) *http.Transport {
	transport := &http.Transport{MaxIdleConnsPerHost: 128}
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

// API returns the root of the API.
func (c *Client) API() string { return c.URL + "/api" }

// Call sends one request to a path under /api. A string body goes as it is, any other as JSON.
// A *string reply takes the text, any other is decoded from JSON. Both may be nil.
func (c *Client) Call(method, path string, body, reply any) error {
	data, err := encode(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, c.API()+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if data, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return &StatusError{method + " " + path, response.StatusCode, response.Header, string(data)}
	}
	return decode(data, reply)
}

func encode(body any) ([]byte, error) {
	switch body := body.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(body), nil
	default:
		return json.Marshal(body)
	}
}

func decode(data []byte, reply any) error {
	switch reply := reply.(type) {
	case nil:
		return nil
	case *string:
		*reply = string(data)
		return nil
	default:
		return json.Unmarshal(data, reply)
	}
}

// Must is [Client.Call] for a request that has to succeed.
func (c *Client) Must(method, path string, body, reply any) {
	c.t.Helper()
	if err := c.Call(method, path, body, reply); err != nil {
		c.t.Fatal(err)
	}
}

// Register stores workflow definitions, each given as JSON text.
func (c *Client) Register(definitions ...string) {
	c.t.Helper()
	for _, definition := range definitions {
		c.Must(http.MethodPost, "/metadata/workflow?overwrite=true", definition, nil)
	}
}

// StartWorkflow starts a run and returns its id.
func (c *Client) StartWorkflow(name string, input map[string]any) (id string, err error) {
	err = c.Call(http.MethodPost, "/workflow", map[string]any{"name": name, "input": input}, &id)
	return id, err
}

// MustStart is [Client.StartWorkflow] for a start that has to succeed.
func (c *Client) MustStart(name string, input map[string]any) string {
	c.t.Helper()
	id, err := c.StartWorkflow(name, input)
	if err != nil {
		c.t.Fatal(err)
	}
	return id
}

// Workflow reads a run with its tasks.
func (c *Client) Workflow(id string) (run Workflow, err error) {
	err = c.Call(http.MethodGet, "/workflow/"+id, nil, &run)
	return run, err
}

// AwaitEnd waits until a run has ended, and returns it.
func (c *Client) AwaitEnd(id string) (run Workflow) {
	c.t.Helper()
	Eventually(c.t, func() (err error) {
		if run, err = c.Workflow(id); err == nil && (run.Status == "RUNNING" || run.Status == "PAUSED") {
			return fmt.Errorf("the run has not ended: %+v", run)
		}
		return err
	})
	return run
}

// Poll claims up to count tasks, waiting at most wait for the first.
func (c *Client) Poll(taskType, worker string, count int, wait time.Duration) (tasks []Task, err error) {
	path := fmt.Sprintf("/tasks/poll/batch/%s?workerid=%s&count=%d&timeout=%d",
		url.PathEscape(taskType), url.QueryEscape(worker), count, wait.Milliseconds())
	err = c.Call(http.MethodGet, path, nil, &tasks)
	return tasks, err
}

// AwaitTask polls until it is handed a task.
func (c *Client) AwaitTask(taskType string) Task {
	c.t.Helper()
	var tasks []Task
	Eventually(c.t, func() (err error) {
		if tasks, err = c.Poll(taskType, "harness", 1, time.Second); err == nil && len(tasks) == 0 {
			return fmt.Errorf("no %s task was offered", taskType)
		}
		return err
	})
	return tasks[0]
}

// Complete reports that a polled task succeeded.
func (c *Client) Complete(task Task, output map[string]any) error {
	return c.Call(http.MethodPost, "/tasks", map[string]any{
		"workflowInstanceId": task.WorkflowInstanceID, "taskId": task.TaskID, "workerId": task.WorkerID,
		"status": "COMPLETED", "outputData": output,
	}, nil)
}
