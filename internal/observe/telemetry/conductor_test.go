package telemetry

import (
	"maps"
	"testing"
	"time"
)

func TestAPeakIsForgottenWithinAWindow(t *testing.T) {
	var p peak
	start := time.Unix(600, 0)
	for _, step := range []struct {
		after       time.Duration
		value, want float64
	}{{0, 5, 5}, {30 * time.Second, 1, 5}, {90 * time.Second, 2, 5}, {2 * time.Minute, 0, 2}, {time.Hour, 0, 0}} {
		if got := p.add(start.Add(step.after), step.value); got != step.want {
			t.Errorf("after %v the maximum is %v, not %v", step.after, got, step.want)
		}
	}
}

func TestOnlyUnregisteredNamesAreSummedUp(t *testing.T) {
	got := bound(map[string]int{"known": 1, "big": 9, "a": 2, "b": 3}, map[string]string{"known": "", "idle": ""}, 1)
	if want := map[string]int{"known": 1, "idle": 0, "big": 9, otherName: 5}; !maps.Equal(got, want) {
		t.Errorf("got %v; want %v", got, want)
	}
}
