package wire_test

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	data := []byte(text)
	if err := wire.Decode(data, &value); err != nil {
		t.Fatalf("Decode(%.200s): %v", text, err)
	}
	clear(data) // a value that referred to its input would now be wrong
	return &value
}

func encode(t *testing.T, value any) string {
	t.Helper()
	data, err := wire.Encode(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSmallestDefinitionIsWrittenWithEveryDefault(t *testing.T) {
	got := encode(t, decode[model.WorkflowDef](t, `{"name":"w","tasks":[{"name":"a","taskReferenceName":"b"}]}`))
	want := `{"createTime":0,"updateTime":0,"name":"w","version":1,"tasks":[{"name":"a","taskReferenceName":"b",` +
		`"type":"SIMPLE","inputParameters":{},"optional":false,"permissive":false,"asyncComplete":false,"startDelay":0,` +
		`"decisionCases":{},"defaultCase":[],"forkTasks":[],"joinOn":[],"defaultExclusiveJoinTask":[],"loopOver":[],` +
		`"onStateChange":{},"metadata":{}}],"inputParameters":[],"outputParameters":{},"inputTemplate":{},"variables":{},` +
		`"schemaVersion":2,"restartable":true,"timeoutPolicy":"ALERT_ONLY","timeoutSeconds":0,` +
		`"workflowStatusListenerEnabled":false,"metadata":{},"maskedFields":[],"enforceSchema":true}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

const richDefinition = `{"name":"w","description":"","inputSchema":{},"rateLimitConfig":{"rateLimitKey":""},"tasks":[
  {"type":"SWITCH","decisionCases":{"z":[{"taskDefinition":{"name":"d"}}],"a":[],"m":null}},
  {"type":"SUB_WORKFLOW","subWorkflowParam":{"priority":"${workflow.input.p}","taskToDomain":{"b":"1","a":"2"},
    "workflowDefinition":{"tasks":[{"type":"FORK_JOIN","forkTasks":[[{"type":null}]]}]}}},
  {"subWorkflowParam":{"taskToDomain":{},"workflowDefinition":"${a.output.def}"},"onStateChange":{"onStart":[{"type":"t"}]}}]}`

func TestDefaultsApplyAtEveryDepth(t *testing.T) {
	def := decode[model.WorkflowDef](t, richDefinition)
	inCase := def.Tasks[0].DecisionCases[0].Tasks[0]
	inline := def.Tasks[1].SubWorkflowParam.WorkflowDefinition.Definition
	got := []any{
		def.InputSchema.Version, def.RateLimitConfig.Policy, inCase.Type, inCase.TaskDefinition.RetryCount,
		inline.SchemaVersion, inline.Tasks[0].ForkTasks[0][0].Type,
	}
	if want := []any{1, model.RateLimitQueue, "SIMPLE", 3, 2, "SIMPLE"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	test := decode[model.WorkflowTestRequest](t, `{"name":"w","taskRefToMockOutput":{"a":[{}]}}`)
	if test.Name != "w" || test.TaskRefToMockOutput["a"][0].Status != model.TaskCompleted {
		t.Errorf("test request = %+v", test)
	}
}

func TestDefinitionSurvivesBothCodecs(t *testing.T) {
	def := decode[model.WorkflowDef](t, richDefinition)
	first := encode(t, def)
	for _, part := range []string{
		`"description":""`, `"decisionCases":{"z":[{`, `}],"a":[],"m":[]}`, `{"a":"2","b":"1"}`, `"taskToDomain":{}`,
		`"workflowDefinition":"${a.output.def}"`, `"priority":"${workflow.input.p}"`,
	} {
		if !strings.Contains(first, part) {
			t.Errorf("%s is missing from %s", part, first)
		}
	}
	if again := encode(t, decode[model.WorkflowDef](t, first)); again != first {
		t.Errorf("second encoding differs:\n%s\n%s", again, first)
	}
	var read model.WorkflowDef
	if err := stdjson.Unmarshal([]byte(first), &read); err != nil {
		t.Fatal(err)
	}
	written, err := stdjson.Marshal(&read)
	if err != nil {
		t.Fatal(err)
	}
	if again := encode(t, decode[model.WorkflowDef](t, string(written))); again != first {
		t.Errorf("encoding/json changed the definition:\n%s\n%s", again, first)
	}
}

func TestLenientInputEqualsItsPlainForm(t *testing.T) {
	for loose, plain := range map[string]string{
		"\uFEFF{\r\n\"name\": \"a\"\r\n}\r\n":                                   `{"name":"a"}`,
		`{"name":"a"} // made by hand ` + "\xe9":                                `{"name":"a"}`,
		`{"name":"a"}{"name":"b"}`:                                              `{"name":"a"}`,
		`{"tags":[{"a":1}],"RetryCount":9,"retry_count":9}`:                     `{}`,
		`{"retryCount":"5","retryDelaySeconds":5.9,"timeoutSeconds":1e3}`:       `{"retryCount":5,"retryDelaySeconds":5,"timeoutSeconds":1000}`,
		`{"enforceSchema":"true","taskStatusListenerEnabled":0}`:                `{"enforceSchema":true,"taskStatusListenerEnabled":false}`,
		`{"name":true,"description":1.50,"inputKeys":[7]}`:                      `{"name":"true","description":"1.50","inputKeys":["7"]}`,
		`{"retryCount":null,"taskStatusListenerEnabled":null}`:                  `{"retryCount":0,"taskStatusListenerEnabled":false}`,
		`{"retryLogic":null,"inputKeys":null,"inputTemplate":null}`:             `{}`,
		`{"inputSchema":null,"pollTimeoutSeconds":"","description":null}`:       `{}`,
		`{"concurrentExecLimit":"2","pollTimeoutSeconds":3.5}`:                  `{"concurrentExecLimit":2,"pollTimeoutSeconds":3}`,
		`{"inputSchema":{"name":"x"},"inputSchema":{"version":2}}`:              `{"inputSchema":{"version":2}}`,
		`{"retryCount":"x","retryCount":1,"inputTemplate":{"a":1,"b":2,"a":3}}`: `{"retryCount":1,"inputTemplate":{"a":3,"b":2}}`,
	} {
		if got, want := encode(t, decode[model.TaskDef](t, loose)), encode(t, decode[model.TaskDef](t, plain)); got != want {
			t.Errorf("%q\n got %s\nwant %s", loose, got, want)
		}
	}
}

func TestPayloadsStayExact(t *testing.T) {
	result := decode[model.TaskResult](t, `{"outputData": {"z": 1.0, "a": [123456789012345678901234567890, null], "s": "<a b>\u0000\ud83d 王"}}`)
	const want = `{"z":1.0,"a":[123456789012345678901234567890,null],"s":"<a b>\u0000\ud83d 王"}`
	if string(result.OutputData) != want || !strings.Contains(encode(t, result), want) {
		t.Errorf("read %s, wrote %s", result.OutputData, encode(t, result))
	}
}

func TestErrorsNameTheCauseAndThePlace(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                    "there is no text",
		"{\n  \"name\": ":                        "line 2, column 11: the text ends too early",
		"{\n  \"王\": 1 x}":                       "line 2, column 10: invalid character 'x'",
		"{\n  // note\n}":                        "line 2, column 3: JSON allows no comments",
		"{\"name\":\"caf\xe9\"}":                 "line 1, column 13: the text is not UTF-8",
		"\xff\xfe{\x00}\x00":                     "UTF-16",
		`[]`:                                     "expected an object, but found a list",
		`null`:                                   "expected an object, but found null",
		`{"version":"two"}`:                      `version: expected an integer, but found "two"`,
		`{"version":true}`:                       `version: expected an integer`,
		`{"version":"NaN"}`:                      `version: expected an integer`,
		`{"version":2147483648}`:                 "version: expected an integer from -2147483648 to 2147483647",
		`{"timeoutSeconds":9223372036854775808}`: "timeoutSeconds: expected an integer from",
		`{"restartable":"maybe"}`:                "restartable: expected true or false",
		`{"name":{}}`:                            "name: expected a string, but found an object",
		`{"timeoutPolicy":"alert_only"}`:         `timeoutPolicy: expected one of RETRY, TIME_OUT_WF, ALERT_ONLY, but found "alert_only"`,
		`{"timeoutPolicy":""}`:                   "timeoutPolicy: expected one of",
		`{"maskedFields":"a"}`:                   "maskedFields: expected a list, but found a string",
		`{"tasks":[{},null]}`:                    "tasks[1]: expected an object, but found null",
		`{"tasks":[{"inputParameters":[]}]}`:     "tasks[0].inputParameters: expected an object, but found a list",
		`{"tasks":[{"decisionCases":[]}]}`:       "tasks[0].decisionCases: expected an object, but found a list",
		`{"tasks":[{"decisionCases":{"a":[{"joinOn":1}]}}]}`:        "tasks[0].decisionCases.a[0].joinOn: expected a list, but found a number",
		`{"tasks":[{"subWorkflowParam":{"workflowDefinition":1}}]}`: "tasks[0].subWorkflowParam.workflowDefinition: expected a definition",
	} {
		err := wire.Decode([]byte(text), new(model.WorkflowDef))
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestNullIsRefusedInAListOfDefinitions(t *testing.T) {
	for _, into := range []any{new([]*model.TaskDef), new([]model.TaskDef), new([]*model.WorkflowDef)} {
		if err := wire.Decode([]byte(`[{},null]`), into); err == nil || !strings.HasPrefix(err.Error(), "[1]: ") {
			t.Errorf("%T: %v", into, err)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) string {
		return `{"input":{"a":` + strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2) + `},"name":"[[[["}`
	}
	decode[model.StartWorkflowRequest](t, nested(1000))
	for _, depth := range []int{1001, 100_000} {
		err := wire.Decode([]byte(nested(depth)), new(model.StartWorkflowRequest))
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "depth") {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}

func TestRecordLimitSparesPayloads(t *testing.T) {
	list := "[" + strings.Repeat("{},", wire.MaxRecords) + "{}]"
	if result := decode[model.TaskResult](t, `{"outputData":{"a":`+list+`}}`); len(result.OutputData) != len(`{"a":}`)+len(list) {
		t.Errorf("kept %d bytes", len(result.OutputData))
	}
	err := wire.Decode([]byte(`{"logs":`+list+`}`), new(model.TaskResult))
	if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "logs[299999]: the document passes the limit") {
		t.Errorf("got %v", err)
	}
}

func TestTheKeysOfMapsCountTowardsALimit(t *testing.T) {
	var members strings.Builder
	for i := range wire.MaxKeys {
		fmt.Fprintf(&members, `"%d":"",`, i)
	}
	many := "{" + members.String() + `"last":""}`
	if err := wire.Decode([]byte(`{"input":`+many+`,"labels":{"a":"b"}}`), new(model.StartWorkflowRequest)); err != nil {
		t.Errorf("a payload's keys count: %v", err)
	}
	for _, field := range []string{"labels", "taskToDomain"} {
		err := wire.Decode([]byte(`{"`+field+`":`+many+`}`), new(model.StartWorkflowRequest))
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "300000 labels, domains and other keys") {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestNullsAndBareEntriesCountTowardsTheLimits(t *testing.T) {
	nulls, ones := strings.Repeat("null,", wire.MaxRecords)+"null", strings.Repeat("1,", wire.MaxEntries)+"1"
	for want, err := range map[string]error{
		"logs[299999]: the document passes the limit of 300000": wire.Decode([]byte(`{"logs":[`+nulls+`]}`), new(model.TaskResult)),
		"[2000000]: the document passes the limit of 2000000":   wire.Decode([]byte("["+ones+"]"), new([]string)),
	} {
		if !errors.Is(err, fault.ErrInvalid) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	decode[model.TaskResult](t, `{"outputData":{"a":[`+nulls+","+ones+`]}}`)
}

func nestedSwitches(levels int) string {
	return `{"tasks":[` + strings.Repeat(`{"decisionCases":{"a":[`, levels) + strings.Repeat(`]}}`, levels) + `]}`
}

func TestDeepestDefinitionReadsBackOnceStored(t *testing.T) {
	stored := encode(t, decode[model.WorkflowDef](t, `{"tasks":[`+strings.Repeat(`{"loopOver":[`, 499)+strings.Repeat(`]}`, 499)+`]}`))
	var run model.Workflow
	if err := wire.DecodeStored([]byte(`{"workflowDefinition":`+stored+`}`), &run); err != nil {
		t.Fatal(err)
	}
	if encode(t, run.WorkflowDefinition) != stored {
		t.Error("the definition changed")
	}
}

func TestDecodingGrowsLinearlyWithNesting(t *testing.T) {
	allocations := func(levels int) float64 {
		text := nestedSwitches(levels)
		return testing.AllocsPerRun(3, func() { decode[model.WorkflowDef](t, text) })
	}
	if shallow, deep := allocations(30), allocations(300); deep > 15*shallow {
		t.Errorf("%v allocations for 30 levels, %v for 300", shallow, deep)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte(richDefinition))
	f.Add([]byte(nestedSwitches(3)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var def, again model.WorkflowDef
		if err := wire.Decode(data, &def); err != nil {
			if !errors.Is(err, fault.ErrInvalid) {
				t.Fatalf("error of no kind: %v", err)
			}
			return
		}
		first := []byte(encode(t, &def))
		if err := wire.DecodeStored(first, &again); err != nil {
			t.Fatal(err)
		}
		if second := []byte(encode(t, &again)); !bytes.Equal(first, second) {
			t.Fatalf("%s became %s", first, second)
		}
	})
}

func BenchmarkDecodeTaskResult(b *testing.B) {
	data := []byte(`{"workflowInstanceId":"0d9c2b0e-6f0b-4c57-9a51-6a1f0f6f3c11","taskId":"7b1e6c52-3a0c-4f0e-8f55-0d7a1c9e2b44",` +
		`"status":"COMPLETED","workerId":"worker-1","outputData":{"boxes":2,"carrier":"post","items":[1,2,3]}}`)
	b.ReportAllocs()
	for b.Loop() {
		if err := wire.Decode(data, new(model.TaskResult)); err != nil {
			b.Fatal(err)
		}
	}
}
