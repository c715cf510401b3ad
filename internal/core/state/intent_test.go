package state

import (
	"encoding/json"
	"testing"
)

// No fixture of e2e/formats holds an intent. If a stored one were not read, its statement would run twice.
func TestAStoredIntentIsRead(t *testing.T) {
	var attempt Task
	if err := json.Unmarshal([]byte(`{"intent":{"claim":2,"transaction":"77","made":true}}`), &attempt); err != nil {
		t.Fatal(err)
	}
	if want := (Intent{Claim: 2, Transaction: "77", Made: true}); attempt.Intent == nil || *attempt.Intent != want {
		t.Errorf("got %+v, want %+v", attempt.Intent, want)
	}
}
