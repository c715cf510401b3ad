package decider

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

// Such a schema is refused when it is saved, but a store may hold one.
func TestASchemaThatRefersToNothingLetsNoValuePass(t *testing.T) {
	p := started(t, `{ref: a, taskDefinition: {name: a, enforceSchema: true, inputSchema: {data: {"$ref": address.json}}}}`)
	if a := p.named("a"); a.Status != model.TaskFailedWithTerminalError || !strings.Contains(a.Reason, "address.json") {
		t.Errorf("got %s: %s", a.Status, a.Reason)
	}
}
