package conceal

import (
	"errors"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

func TestHiddenValuesComeBack(t *testing.T) {
	const callback = `{"url":"https://a.test/x","headers":{"A":"Bearer t0ken","B":"Bearer ${workflow.secrets.b}","C":"t0ken ${workflow.secrets.b}"}}`
	for _, stored := range []string{
		callback,
		`[` + callback + `]`,
		`{"name":"w","version":12345678901234567890,"callbacks":[` + callback + `]}`,
		`{"callbacks":[{"url":"https://ann:t0ken@a.test/${workflow.secrets.b}"}]}`,
		`{"callbacks":[{"url":"https://a.test","on":["FAILED"],"headers":{"A":"t0ken1"}},{"url":"https://a.test","headers":{"A":"t0ken2"}}]}`,
		`{"results":[{"startWorkflowRequest":{"callbacks":[` + callback + `]}}]}`,
		`{"tasks":[{"subWorkflowParam":{"workflowDefinition":{"callbacks":[` + callback + `]}}}]}`,
		`{"tasks":[{"inputParameters":{"startWorkflow":{"callbacks":[` + callback + `]}}}]}`,
	} {
		shown := JSON([]byte(stored))
		if strings.Contains(string(shown), "t0ken") || strings.Contains(stored, "secrets.b") != strings.Contains(string(shown), "secrets.b") {
			t.Errorf("%s is shown as %s", stored, shown)
		}
		if restored, err := Restore(shown, []byte(stored)); err != nil || string(restored) != stored {
			t.Errorf("%s comes back as %s, %v", stored, restored, err)
		}
	}
}

func TestPayloadsStay(t *testing.T) {
	const run = `{"output": {"url":"https://a:b@c.test","callbacks":[{"url":"https://a.test","headers":{"A":"b"}}]}}`
	if shown := JSON([]byte(run)); string(shown) != run {
		t.Errorf("got %s", shown)
	}
}

func TestAHiddenValueGoesNowhereElse(t *testing.T) {
	stored := []byte(`{"callbacks":[{"url":"https://a.test","headers":{"A":"t0ken"}}]}`)
	for _, callback := range []string{
		`{"url":"https://b.test","headers":{"A":"***"}}`, `{"url":"https://a.test","headers":{"B":"***"}}`, `{"url":"https://ann:***@a.test"}`,
	} {
		if _, err := Restore([]byte(`{"callbacks":[`+callback+`]}`), stored); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%s: %v", callback, err)
		}
	}
}
