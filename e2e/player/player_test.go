package player

import (
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func parse(t *testing.T, source string) any {
	t.Helper()
	value, err := jsonv.Decode([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		want, got      string
		exact, matches bool
	}{
		{`{"a": 1}`, `{"a": 1.0, "b": 2}`, false, true},
		{`{"a": 1}`, `{"a": 1, "b": 2}`, true, false},
		{`{"a": 1, "<exact>": true}`, `{"a": 1, "b": 2}`, false, false},
		{`{"a": {"b": 1}, "<exact>": true}`, `{"a": {"b": 1, "c": 2}}`, false, true},
		{`{"a": null}`, `{}`, false, true},
		{`{"a": null}`, `{}`, true, false},
		{`{"a": null}`, `{"a": []}`, false, false},
		{`{"a": "<any>"}`, `{"a": null}`, false, false},
		{`{"a": "<any>"}`, `{"a": false}`, false, true},
		{`{}`, `[]`, false, false},
		{`9007199254740993`, `9007199254740992`, false, false},
		{`9007199254740993`, `9007199254740993.0`, false, false},
		{`1`, `true`, false, false},
		{`1`, `"1"`, false, false},
		{`[1, 2]`, `[1, 2, 3]`, false, false},
		{`[1, 2]`, `[2, 1]`, false, false},
		{`{"<length>": 2, "<contains>": [{"a": 2}]}`, `[{"a": 1}, {"a": 2, "b": 3}]`, false, true},
		{`{"<length>": 0}`, `[1]`, false, false},
		{`{"<contains>": [3]}`, `[1, 2]`, false, false},
		{`"<re>^(?!.*: null)"`, `{"a":{"b":null}}`, false, false},
		{`"<re>^(?!.*: null)"`, `{"a":{"b":0}}`, false, true},
		{`"<re>^\\d{3}$"`, `123`, false, true},
		{`"<re>("`, `"("`, false, false},
	} {
		if err := match(parse(t, c.want), parse(t, c.got), "$", c.exact); (err == nil) != c.matches {
			t.Errorf("match(%s, %s, exact=%t) = %v", c.want, c.got, c.exact, err)
		}
	}
}

func TestSpaced(t *testing.T) {
	const want = `{"b": [1.0, "caf\u00e9 \ud83d\ude00"], "a": {}}`
	if got := spaced(parse(t, `{"b":[1.0,"café 😀"],"a":{}}`)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The receiver stands in for the server here: it answers whatever a step's query asks for.
func TestPlayFailsAtTheWrongStep(t *testing.T) {
	receiver := newReceiver()
	defer receiver.close()
	const echo = `{"call": "POST /@@/echo", "body": {"n": [7]}, "as": "echo"}, `
	for steps, want := range map[string]string{
		`{"call": "PUT /x", "body": ["{{echo.body.n.0}}", "n={{echo.body.n.0}}"], "expect": {"body": [7, "n=7"]}}`: "",
		`{"received": "/echo", "expect": [{"method": "POST", "body": {"n": [7]}}]}`:                                "",
		`{"race": "GET /@@/x?fail=1", "times": 3, "expect": {"statuses": [200, 200, 500], "replies": [{}]}}`:       "",

		`{"call": "GET /x?status=404"}`:                    "want status 200, got 404",
		`{"call": "GET /x", "expect": {"method": "PUT"}}`:  `$.method: want "PUT", got "GET"`,
		`{"call": "GET /{{echo.body.n.1}}"}`:               "no saved value {{echo.body.n.1}}",
		`{"received": "/echo", "expect": [], "within": 0}`: "$: want []",
		`{"idle": "x"}`: "was offered",
		`{"await": "x", "expect": {"a": 1}, "within": 0}`:     "$.a: missing",
		`{"snapshot": "x", "expect": {"a": 1}, "within": 0}`:  "unexpected key",
		`{"poll": "x", "expect": {"taskId": "<any>"}}`:        "$.taskId: missing",
		`{"race": "GET /x", "times": 2, "expect": {"a": []}}`: "$.a: missing",
		`{"dance": 1}`: "step 2 (dance 1): unknown verb",
	} {
		server := &server{api: receiver.server.URL, http: http.DefaultClient}
		err := newPlay(server, receiver).run(object(parse(t, `{"steps": [`+echo+steps+`]}`)))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want %q", steps, err, want)
		}
	}
}
