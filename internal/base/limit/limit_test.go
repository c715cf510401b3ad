package limit

import (
	"strings"
	"testing"
)

func TestValuesOutOfRangeNameTheirFlags(t *testing.T) {
	if err := (Limits{}).Check(); err != nil {
		t.Errorf("the defaults: %v", err)
	}
	for want, limits := range map[string]Limits{
		"--max-body must be from 1 KB to 64 MB":    {Body: 65 << 20},
		"--max-json-depth must be from 16 to 1000": {JSONDepth: 1001},
		"--max-requests must be from 1 ":           {Requests: -1},
	} {
		if err := limits.Check(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
