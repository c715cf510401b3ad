package cli_test

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

func TestTheExamplesPassTheirTests(t *testing.T) {
	t.Parallel()
	launch(t, "test", examples).exits(0, `^ok .*refund.test.yaml: pays once`, `^ok .*events.test.yaml`, ` 0 failed`)
}

func TestMocksStepsAndTheClock(t *testing.T) {
	t.Parallel()
	launch(t, "test", "testdata/suites/passing").exits(0, ` 0 failed`)
}

func TestAFailedTestSaysWhy(t *testing.T) {
	t.Parallel()
	report := filepath.Join(t.TempDir(), "report.xml")
	c := launch(t, "test", "testdata/suites/failing", "--junit", report).exits(1)
	want, err := os.ReadFile("testdata/suites/failing.txt")
	varying := regexp.MustCompile(`testdata.suites.failing.|[0-9a-f-]{36} `)
	if got := varying.ReplaceAllString(c.stdout.String(), ""); err != nil || got != string(want) {
		t.Errorf("%v; it prints\n%s", err, got)
	}

	var junit struct {
		Failures int      `xml:"failures,attr"`
		Texts    []string `xml:"testsuite>testcase>failure"`
	}
	text, err := os.ReadFile(report)
	if err == nil {
		err = xml.Unmarshal(text, &junit)
	}
	if failed := strings.Count(string(want), "FAIL  "); err != nil || junit.Failures != failed || len(junit.Texts) != failed {
		t.Errorf("%v; want %d failures in\n%s", err, failed, text)
	}
}

func TestTestsThatAreMissingOrEndlessFail(t *testing.T) {
	t.Parallel()
	launch(t, "test", examples+"/hello.json").exits(1, `there is no test in it`)
	launch(t, "test", examples+"/events").exits(1, `there is no test in it`)
	launch(t, "test", examples+"/tests", "--run", "^$").exits(1, `no test's name matches`)
	launch(t, "test", "--timeout=1s", write(t, "a.yaml", `
{name: w, tasks: [{name: l, taskReferenceName: l, type: DO_WHILE, loopCondition: "true", loopOver: [{name: a, taskReferenceName: a}]}]}
---
tests: [{name: endless, workflow: w, mocks: {a: {takes: 1h}}}]`)).exits(1, `has not ended after 1s`)
}

func TestATestReachesNothingOutside(t *testing.T) {
	var requests atomic.Int64
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer outside.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", outside.URL)
	launch(t, "test", write(t, "a.yaml", fmt.Sprintf(`
name: w
callbacks: [{url: %[1]q, headers: {X-Token: "***"}}]
tasks: [{name: h, taskReferenceName: h, type: HTTP, inputParameters: {http_request: {uri: %[1]q, method: GET}}}]
---
workflow: w
tests:
  - {name: unmocked}
  - {name: redirected, mocks: {h: {response: {statusCode: 302, headers: {Location: %[1]q}}}}, expect: {status: FAILED}}
  - {name: called back, mocks: {h: {response: {}}}, steps: [{after: 1h}]}`, outside.URL))).exits(1, `h \(HTTP\) of w has no mock`, `2 passed, 1 failed`)
	equal(t, "requests", requests.Load(), 0)
}

func TestWhatHasNotHappenedYetPassesForNothing(t *testing.T) {
	t.Parallel()
	launch(t, "test", write(t, "a.yaml", `
- {name: w, failureWorkflow: alarm, tasks: [{name: a, taskReferenceName: a, retryCount: 0}, {name: b, taskReferenceName: b}]}
- name: alarm
  tasks:
    - {name: pause, taskReferenceName: pause, type: WAIT, inputParameters: {duration: 5m}}
    - {name: page, taskReferenceName: page}
    - {name: ack, taskReferenceName: ack, type: HUMAN}
- workflow: w
  tests:
    - {name: no mock here, expect: {status: RUNNING, tasks: {b: {attempts: 0}}}}
    - {name: no mock there, mocks: {a: {reason: x}}, expect: {status: FAILED}}
    - {name: not yet, mocks: {a: {reason: x}, page: {}}, expect: {status: FAILED, tasks: {page: {attempts: 0}}}}
    - {name: waits, mocks: {a: {reason: x}, page: {}}, expect: {status: FAILED, tasks: {page: {attempts: 1}, ack: {status: IN_PROGRESS}}}}
    - {name: answered, mocks: {a: {reason: x}, page: {}}, steps: [{approve: {task: ack}}], expect: {status: FAILED, tasks: {ack: {status: COMPLETED}}}}
- {workflow: w, tests: [{name: blank, expect: {output: }}]}`)).exits(1,
		`a \(a\) of w has no mock`, `of alarm has no mock`, `^FAIL .*not yet`, `expect.output: has no value`, `2 passed, 4 failed`)
}

func TestAMockThatIsNotUsedFails(t *testing.T) {
	t.Parallel()
	launch(t, "test", write(t, "a.yaml", `
- {name: w, tasks: [{name: a, taskReferenceName: a}, {name: b, taskReferenceName: b}]}
- {name: other, tasks: [{name: z, taskReferenceName: z}]}
- workflow: w
  mocks: {a: {}, b: {}}
  tests:
    - {name: not reached, mocks: {z: {}}}
    - {name: hidden, mocks: {w/b: {}, b: {reason: x}}}
    - {name: left over, mocks: {a: [{}, {reason: x}]}}
- workflow: w
  mocks: {a: [{reason: x}, {}], b: {}}
  tests:
    - {name: uses few of the file's, mocks: {a: {status: FAILED_WITH_TERMINAL_ERROR}}, expect: {status: FAILED}}
    - {name: uses the rest}
- {workflow: other, mocks: {z: {}, a: {}}, tests: [{name: leaves one of the file's}]}`)).exits(1,
		`mocks.z: no task has used it`, `mocks.b: no task has used it`, `mocks.a\[1\]: no task has used it: .* only 1 of the 2`,
		`mocks.a: no test has used it`, `3 passed, 4 failed`)
}

func TestScriptsReadTheTestsClock(t *testing.T) {
	t.Parallel()
	launch(t, "test", write(t, "a.yaml", `
name: w
tasks:
  - {name: pause, taskReferenceName: pause, type: WAIT, inputParameters: {duration: 2d}}
  - {name: js, taskReferenceName: js, type: INLINE, inputParameters: {evaluatorType: javascript, expression: "new Date().toISOString().slice(0, 16)"}}
  - {name: jq, taskReferenceName: jq, type: JSON_JQ_TRANSFORM, inputParameters: {queryExpression: "now | todate | .[:16]"}}
outputParameters: {js: "${js.output.result}", jq: "${jq.output.result}"}
---
tests: [{name: a, workflow: w, now: "2030-01-31T09:00:00Z", expect: {output: {js: "2030-02-02T09:00", jq: "2030-02-02T09:00"}}}]`)).exits(0)
}
