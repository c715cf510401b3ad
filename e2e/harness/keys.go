package harness

import (
	"bytes"
	"strings"
	"testing"
)

// MakeKey runs attacca keys create, and returns the secret.
func MakeKey(t testing.TB, name string, flags ...string) string {
	t.Helper()
	var notes bytes.Buffer
	cmd := Command(t, append([]string{"keys", "create", name}, flags...)...)
	cmd.Stderr = &notes
	secret, err := cmd.Output()
	if err != nil {
		t.Fatalf("make the key %s: %v\n%s", name, err, &notes)
	}
	return strings.TrimSpace(string(secret))
}
