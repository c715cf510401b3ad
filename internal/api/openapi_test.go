package api

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type openAPIDocument struct {
	Paths map[string]map[string]struct {
		Parameters []struct {
			Name, In string
			Schema   map[string]any
		}
		Responses map[string]any
	}
	Components struct {
		Schemas map[string]struct {
			Properties map[string]map[string]any
			Present    []string `json:"x-always-present"`
		}
	}
}

func fetchOpenAPI(t *testing.T, f *fixture) (document openAPIDocument, text string) {
	t.Helper()
	body := f.send(request("GET /api-docs")).Body
	if err := json.Unmarshal(body.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	return document, body.String()
}

func TestOpenAPIListsExactlyTheServedRoutes(t *testing.T) {
	f := newFixture(t)
	document, _ := fetchOpenAPI(t, f)
	var documented, reachable []string
	for path, operations := range document.Paths {
		for method, operation := range operations {
			pattern := strings.ToUpper(method) + " " + path
			documented = append(documented, pattern)
			filled := pattern
			for _, parameter := range operation.Parameters {
				if parameter.In == "path" {
					filled = strings.Replace(filled, "{"+parameter.Name+"}", "x", 1)
				}
			}
			r := request(filled)
			if found := f.router.find(r.Method, r.URL, &segments{}); found == nil || found.Pattern != pattern || strings.Contains(filled, "{") {
				t.Errorf("%s does not reach %s", filled, pattern)
			}
		}
	}
	for _, r := range served(f.router) {
		reachable = append(reachable, r.Pattern)
	}
	slices.Sort(documented)
	slices.Sort(reachable)
	if !slices.Equal(documented, reachable) || len(reachable) != len(f.Routes) {
		t.Errorf("of %d routes, these are documented:\n%q\nand these are served:\n%q", len(f.Routes), documented, reachable)
	}
}

func TestOpenAPIDescribesParametersAndTypes(t *testing.T) {
	document, text := fetchOpenAPI(t, newFixture(t))
	types := document.Components.Schemas
	for _, reference := range regexp.MustCompile(`"#/components/schemas/([^"]*)"`).FindAllStringSubmatch(text, -1) {
		if len(types[reference[1]].Properties) == 0 {
			t.Errorf("%s is missing or empty", reference[0])
		}
	}
	for _, test := range []struct {
		got  any
		want string
	}{
		{document.Paths["/api/tasks/poll/batch/{taskType}"]["get"].Parameters[4], "{timeout query map[default:100 format:int32 maximum:5000 minimum:0 type:integer]}"},
		{document.Paths["/api/tasks/update-v2"]["post"].Responses["204"] != nil, "true"},
		{types["TaskDef"].Properties["retryLogic"], "map[default:FIXED enum:[FIXED LINEAR_BACKOFF EXPONENTIAL_BACKOFF] type:string]"},
		{types["WorkflowDef"].Properties["createTime"], "map[format:int64 type:integer]"},
		{types["PublishRequest"].Present, "[event]"},
		{types["WorkflowTask"].Properties["decisionCases"]["type"], "object"},
		{types["Task"].Properties["taskDefinition"]["nullable"], "true"},
		{types["SearchResultTask"].Properties["results"], "map[items:map[$ref:#/components/schemas/Task] type:array]"},
	} {
		if got := fmt.Sprint(test.got); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}
