package query_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/query"
)

func show(e *query.Expr) string {
	join := func(terms []*query.Expr, separator string) string {
		var parts []string
		for _, term := range terms {
			parts = append(parts, show(term))
		}
		return "(" + strings.Join(parts, separator) + ")"
	}
	switch {
	case e == nil:
		return "all"
	case e.And != nil:
		return join(e.And, " & ")
	case e.Or != nil:
		return join(e.Or, " | ")
	case e.Field.IsTime():
		return fmt.Sprintf("%s %s %d", e.Field, e.Op, e.Numbers)
	}
	return fmt.Sprintf("%s %s %q", e.Field, e.Op, e.Values)
}

var parsed = map[string]string{
	" ":                                     "all",
	"*":                                     "all",
	"workflowType=订单 v1.2 ":                 `workflowType = ["订单 v1.2"]`,
	"workflowType = ANDROID ORDER":          `workflowType = ["ANDROID ORDER"]`,
	"workflowType=o'brien":                  `workflowType = ["o'brien"]`,
	`workflowType = "a, (b) AND 'c' \" \d"`: `workflowType = ["a, (b) AND 'c' \" \\d"]`,
	"status IN (COMPLETED, 'FAILED' )":      `status IN ["COMPLETED" "FAILED"]`,
	"status IN(FAILED)":                     `status = ["FAILED"]`,
	"status=FAILED,PAUSED":                  `status IN ["FAILED" "PAUSED"]`,
	`status != "RUNNING"`:                   `status != ["RUNNING"]`,
	"correlationId='cart*'":                 `correlationId LIKE ["cart*"]`,
	"correlationId IN (a*,b)":               `correlationId IN ["a*" "b"]`,
	"correlationId STARTS_WITH a*":          `correlationId STARTS_WITH ["a*"]`,
	"correlationId IS NOT NULL":             `correlationId IS NOT NULL []`,
	"endTime IS NULL":                       `endTime IS NULL []`,
	`parentWorkflowId=""`:                   `parentWorkflowId IS NULL []`,
	`parentWorkflowId!=''`:                  `parentWorkflowId IS NOT NULL []`,
	`parentWorkflowId IN ("",a)`:            `(parentWorkflowId IS NULL [] | parentWorkflowId IN ["a"])`,
	"startTime>5 AND\nstartTime < '9'":      `(startTime > [5] & startTime < [9])`,
	"endTime BETWEEN 1 AND 2 AND status=A":  `(endTime BETWEEN [1 2] & status = ["A"])`,
	"status=A OR status=B AND status=C":     `(status = ["A"] | (status = ["B"] & status = ["C"]))`,
	"(status=A OR status=B) AND(status=C)":  `((status = ["A"] | status = ["B"]) & status = ["C"])`,
}

func TestParse(t *testing.T) {
	for text, want := range parsed {
		if expr, err := query.Parse(query.Workflows, text); err != nil || show(expr) != want {
			t.Errorf("%s: got %s, %v; want %s", text, show(expr), err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"nonsense":                  `character 1: unknown field "nonsense"`,
		"status=A AND taskType=x":   `character 14: unknown field "taskType"`,
		"status":                    "expected =, !=",
		"status==A":                 "expected =, !=",
		"startTime>=5":              "expected =, !=",
		"status=":                   "expected a value, but the query ends",
		"status= AND status=A":      "expected a value",
		"status IN ()":              "expected a value",
		"status IN (A":              "expected a comma or )",
		"status=A AND":              "expected a field",
		"status='A":                 "character 8: the quote is not closed",
		"status='A' B":              "expected AND or OR",
		"(status=A":                 "expected )",
		"status=A)":                 "expected AND or OR",
		"status IS EMPTY":           "expected NULL",
		"startTime>yesterday":       "epoch milliseconds",
		"startTime BETWEEN 1":       "expected AND",
		"startTime STARTS_WITH 1":   "is a number",
		"status=\x00":               "NUL",
		"status=\xff":               "UTF-8",
		strings.Repeat("(", 100):    "depth",
		strings.Repeat("x", 70_000): "bytes",
		strings.Repeat("status=A OR ", 200) + "status=A": "200 comparisons",
		"status IN " + strings.Repeat("A,", 1000) + "A":  "1000 values",
	} {
		if _, err := query.Parse(query.Workflows, text); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestTasksHaveTheirOwnFields(t *testing.T) {
	if _, err := query.Parse(query.Tasks, "taskId=a AND taskType=b AND taskDefName=c AND workflowId=d"); err != nil {
		t.Error(err)
	}
	if _, err := query.Parse(query.Tasks, "correlationId=a"); err == nil {
		t.Error("correlationId was accepted for tasks")
	}
}

func TestParseSort(t *testing.T) {
	got, err := query.ParseSort(query.Workflows, "status | startTime:desc|status:DESC|")
	if want := []query.Order{{Field: query.Status}, {Field: query.StartTime, Descending: true}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	got, err = query.ParseSort(query.Workflows, "name|createTime:DESC|startTime")
	if want := []query.Order{{Field: query.WorkflowType}, {Field: query.StartTime, Descending: true}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"colour:ASC", "status:UP"} {
		if _, err := query.ParseSort(query.Workflows, text); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range parsed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if expr, err := query.Parse(query.Workflows, text); err != nil && (expr != nil || !errors.Is(err, fault.ErrInvalid)) {
			t.Fatalf("got %v, %v", expr, err)
		}
	})
}

func FuzzSort(f *testing.F) {
	f.Add("status:asc| startTime:DESC |status")
	f.Fuzz(func(t *testing.T, text string) {
		orders, err := query.ParseSort(query.Workflows, text)
		if err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Fatalf("the refusal is not the caller's: %v", err)
		}
		for _, order := range orders {
			if !slices.Contains(query.Workflows.Fields(), order.Field) {
				t.Errorf("%q would reach the SQL", order.Field)
			}
		}
	})
}
