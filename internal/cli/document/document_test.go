package document_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/attacca-engine/attacca/internal/cli/document"
)

// read gives the documents' JSON, a line each.
func read(name, text string) (string, error) {
	documents, err := document.Parse(name, strings.NewReader(text))
	if err != nil {
		return "", err
	}
	var lines []string
	for _, d := range documents {
		data, err := d.JSON()
		if err != nil {
			return "", err
		}
		lines = append(lines, string(data))
	}
	return strings.Join(lines, "\n"), nil
}

func TestValues(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n\"é\": 1}")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ about, name, text, want string }{
		{"order and numbers", "a.json", `{"z": 1.0, "a": 12345678901234567890123, "m": 1e400}`, `{"z":1.0,"a":12345678901234567890123,"m":1e400}`},
		{"byte order mark and CRLF", "a.json", "\uFEFF{\r\n\"a\": 1\r\n}\r\n", `{"a":1}`},
		{"UTF-16", "a.json", utf16, `{"é":1}`},
		{"values end to end", "a.json", "{\"a\":1}\n{\"b\":2}", "{\"a\":1}\n{\"b\":2}"},
		{"JSON without an extension", "stdin", "\n\t{\"a\":\t1, \"a\": 2}", `{"a":2}`},
		{"YAML without an extension", "stdin", "a: 1", `{"a":1}`},
		{"YAML numbers", "a.yaml", "z: 1.10\na: 12345678901234567890123\ne: 1e3\nh: .5\np: +1\nd: 1.", `{"z":1.10,"a":12345678901234567890123,"e":1e3,"h":0.5,"p":1,"d":1.0}`},
		{"YAML text", "a.yml", "- 007\n- no\n- 2024-01-01\n- 12:30\n- '5'\n- ${a.b}\n- x\ty\n- .inf", `["007","no","2024-01-01","12:30","5","${a.b}","x\ty",".inf"]`},
		{"folded quotes", "a.yaml", "a: 'x ''y\n  '' + z\n\n  w'\nb: 1", `{"a":"x 'y ' + z\nw","b":1}`},
		{"YAML keys", "a.yaml", "true: 1\n404: 2\nnull: ~", `{"true":1,"404":2,"null":null}`},
		{"YAML tags", "a.yaml", "a: !!str 5\nb: !!int '5'\nc: !!bool 'true'\nd: !!null 'null'", `{"a":"5","b":5,"c":true,"d":null}`},
		{"YAML with CRLF", "a.yaml", "\uFEFFa: |\r\n  x\r\n  y\r\nb: 1\r\n", `{"a":"x\ny\n","b":1}`},
		{"anchors", "a.yaml", "x: &x {a: 1, b: 2}\ny:\n  b: 3\n  <<: *x", `{"x":{"a":1,"b":2},"y":{"b":3,"a":1}}`},
		{"empty documents", "a.yaml", "%YAML 1.2\n---\n# none\n---\na: 1\n---\n---\nb: 2\n...\n", "{\"a\":1}\n{\"b\":2}"},
		{"only a comment", "a.yaml", "# none\n", ""},
	} {
		if got, err := read(c.name, c.text); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.about, got, err, c.want)
		}
	}
}

func TestFaultsNameThePlace(t *testing.T) {
	var aliases, keys strings.Builder
	aliases.WriteString("a0: &a0 [" + strings.Repeat("x", 10_000) + "]\n")
	for i := 1; i < 60; i++ {
		fmt.Fprintf(&aliases, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for i := range 10_001 {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	for _, c := range []struct{ name, text, want string }{
		{"a.json", "{\r\n  \"é\": x}", "a.json:2:8: malformed JSON: invalid character 'x'"},
		{"a.json", "{\n  \"a\": 1,\n}", "a.json:2:9: malformed JSON: JSON allows no comma after the last entry"},
		{"a.json", "{\n  // why\n}", "a.json:2:3: malformed JSON: JSON allows no comments"},
		{"a.json", "{\n  \"a\": [", "a.json:2:9: malformed JSON: the text ends too early"},
		{"a.json", "{}\n}", "a.json:2:1: malformed JSON"},
		{"a.json", "{\"a\": \"caf\xe9\"}", "a.json:1:11: the text is not UTF-8"},
		{"a.json", strings.Repeat("[", 100_000), "a.json:1:1001: nested past the depth limit of 1000"},
		{"a.yaml", strings.Repeat("[", 100_000), "a.yaml:1:1001: nested past the depth limit of 1000"},
		{"a.yaml", strings.Repeat("- ", 100_000) + "a", "a.yaml:1:2001: nested past the depth limit of 1000"},
		{"a.yaml", keys.String(), "a.yaml:10001:1: a YAML mapping is past the limit of 10000 keys"},
		{"a.yaml", aliases.String(), "a.yaml:1:1: past the limit of 32 MB"},
		{"a.yaml", "a: 1\na: 2", `a.yaml:2:1: malformed YAML: mapping key "a" already defined`},
		{"a.yaml", "a:\n\tb: 1", `in "\tb: 1"`},
		{"a.yaml", "a:\u00a01\nb: 2", `in "a:\u00a01"`},
		{"a.yaml", "a: &a [*a]", "a.yaml:1:8: *a refers to no earlier anchor"},
		{"a.yaml", "a: !include b.yaml", "a.yaml:1:4: the YAML tag !include has no meaning here"},
		{"a.json", strings.Repeat(" ", document.MaxBytes+1), "a.json: larger than the limit of 32 MB"},
	} {
		if _, err := read(c.name, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v; want %s", c.text, err, c.want)
		}
	}
}

func TestLocate(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want map[string]string
	}{
		"a.json": {
			"[{},\n {\"tasks\": [\n   {},\n   {\"a.b\": {\"404\": 1}}]}]",
			map[string]string{"": "{2 2}", "tasks[1]": "{4 4}", "tasks[1].a.b[404]": "{4 13}", "tasks[0].absent": "{3 4}"},
		},
		"a.yaml": {
			"- {}\n- tasks:\n    - name: x\n    - a.b:\n        404: 1\n",
			map[string]string{"": "{2 3}", "tasks[1]": "{4 7}", "tasks[1].a.b.404": "{5 9}", "tasks[0].absent": "{3 7}"},
		},
	} {
		documents, err := document.Parse(name, strings.NewReader(c.text))
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range c.want {
			if got := fmt.Sprint(documents[0].Items()[1].Locate(path)); got != want {
				t.Errorf("%s: %q is at %s; want %s", name, path, got, want)
			}
		}
	}
}

func TestPayload(t *testing.T) {
	file := filepath.Join(t.TempDir(), "input.yaml")
	if err := os.WriteFile(file, []byte("b: 1.0\na: x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]string{
		`{"b": 1.0, "a": "x"}`: `{"b":1.0,"a":"x"}`,
		"@" + file:             `{"b":1.0,"a":"x"}`,
		"@-":                   "standard input:1:1: --input takes an object",
		"{user: Ada}":          "--input:1:2: malformed JSON",
		"name=Ada":             "--input: expected a JSON object",
		"{} {}":                "--input: expected one object, but found 2 values",
		"@absent.json":         "absent.json: ",
	} {
		object, err := document.Payload("--input", value, strings.NewReader("[1]"))
		got := string(object)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s; want %s", value, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &x {b: [1, !!str 2]}\nc:\n  <<: *x\n  ? d\n  : |\n    e\n---\n- 'f'\n")
	f.Add(`{"a": [1, {"b": null}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := read("input", text)
		if err != nil {
			return
		}
		if second, err := read("again.json", first); err != nil || second != first {
			t.Errorf("%q gives %s, which reads back as %s, %v", text, first, second, err)
		}
	})
}
