package kind

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// The values of an HTTP_POLL's pollingStrategy.
const (
	Fixed              = "FIXED"
	LinearBackoff      = "LINEAR_BACKOFF"
	ExponentialBackoff = "EXPONENTIAL_BACKOFF"
)

var (
	strategies     = []string{Fixed, LinearBackoff, ExponentialBackoff}
	statementTypes = []string{"SELECT", "UPDATE"}
)

var requestInputs = []Input{
	{Key: "method", Label: "Method", Control: "suggest", Options: []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"}, Initial: "GET"},
	{Key: "uri", Label: "URL", Required: true, Example: "https://…"},
	{Key: "headers", Label: "Headers", Control: "members"},
	{Key: "body", Label: "Body", Control: "value"},
	{Key: "readTimeOut", Label: "Read timeout (ms)", Control: "amount", Example: "3000"},
}

var responseOutputs = []string{"response.body", "response.statusCode", "response.headers"}

var httpForm = &Form{
	Title: "HTTP call", Summary: "Calls a URL", Ref: "http", Within: "http_request", Outputs: responseOutputs,
	Inputs: slices.Concat(requestInputs, []Input{{Key: "acceptStatus", Label: "Also accept the statuses", Control: "value", Example: "[404, 409]"}}),
}

var httpPollForm = &Form{
	Title: "HTTP poll", Summary: "Calls a URL until a condition holds", Ref: "poll", Advanced: true, Within: "http_request", Outputs: responseOutputs,
	Inputs: slices.Concat(requestInputs, []Input{
		{Key: "terminationCondition", Label: "Done when", Control: "code", Required: true, Initial: "$.output.response.statusCode == 200"},
		{Key: "pollingInterval", Label: "Interval (s)", Control: "amount", Example: "60"},
		{Key: "pollingStrategy", Label: "Backoff", Control: "select", Options: strategies, Initial: Fixed},
		{Key: "maxPollCount", Label: "Most polls", Control: "amount", Example: "1000"},
	}),
}

var jdbcForm = &Form{
	Title: "SQL statement", Summary: "Reads or writes a database", Ref: "sql", Advanced: true, Outputs: []string{"result", "update_count"},
	Inputs: []Input{
		{Key: "connectionId", Label: "Connection", Required: true},
		{Key: "type", Label: "Kind of statement", Control: "select", Options: statementTypes, Initial: "SELECT"},
		{Key: "statement", Label: "Statement", Control: "code", Required: true, Example: "SELECT * FROM orders WHERE id = ?"},
		{Key: "parameters", Label: "Parameters", Control: "value", Example: `["${workflow.input.id}"]`},
		{Key: "expectedUpdateCount", Label: "Rows it must update", Control: "amount"},
	},
}

// PollingStrategy reads one, in any case. None is Fixed.
func PollingStrategy(text string) (string, error) {
	strategy := cmp.Or(strings.ToUpper(strings.TrimSpace(text)), Fixed)
	if !slices.Contains(strategies, strategy) {
		return "", errors.New("must be one of " + strings.Join(strategies, ", "))
	}
	return strategy, nil
}

// RequestOption returns a key of an HTTP task's http_request, or else of its input, and where that stands. An absent one is nil.
func RequestOption(input any, key string) (value any, path []string) {
	request, _ := jsonv.Member(input, "http_request")
	if value, _ = jsonv.Member(request, key); !jsonv.IsNull(value) {
		return jsonv.Open(value), []string{"http_request", key}
	}
	value, _ = jsonv.Member(input, key)
	return jsonv.Open(value), []string{key}
}

func checkHTTPPoll(t Task) {
	checkHTTP(t)
	input := jsonv.NewDoc(t.InputParameters)
	condition, _ := RequestOption(input, "terminationCondition")
	request, _ := jsonv.Member(input, "http_request")
	_, isExpression := jsonv.AsString(request)
	fromTemplate := !t.has("http_request") && t.Templated("http_request") || !t.has("terminationCondition") && t.Templated("terminationCondition")
	t.Need(condition != nil && condition != "" || isExpression || fromTemplate, "a terminationCondition")
	strategy, path := RequestOption(input, "pollingStrategy")
	if text, _ := strategy.(string); !strings.Contains(text, "${") {
		if _, err := PollingStrategy(text); err != nil {
			t.Refuse(err.Error(), text, append([]string{"inputParameters"}, path...)...)
		}
	}
}
