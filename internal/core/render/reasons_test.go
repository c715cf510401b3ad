package render

import "testing"

func TestACommonReasonDropsOnlyWhatDiffersWithinACause(t *testing.T) {
	for reason, want := range map[string]string{
		"Sub workflow a.1/12e7c8c0-e287-3883-9e1c-9056ae117fb1 failure reason: x": "Sub workflow a.1/… failure reason: x",
		"Task timed out after 61 seconds. Timeout configured as 60 seconds":       "Task timed out after … seconds. Timeout configured as 60 seconds",
		"exceeded total timeout of 40 seconds (43 seconds have passed)":           "exceeded total timeout of 40 seconds (… seconds have passed)",
		"1 of 2 batches failed. load__3__12 is FAILED":                            "1 of 2 batches failed. load__… is FAILED",
		"status 503 from row 17": "status 503 from row 17",
	} {
		if got := commonReason(reason); got != want {
			t.Errorf("%q becomes %q", reason, got)
		}
	}
}
