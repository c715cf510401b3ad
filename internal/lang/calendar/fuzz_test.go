package calendar

import (
	"testing"
)

func FuzzSlotsMoveForward(f *testing.F) {
	f.Add("0 30 2 ? * 5L", "Europe/Paris", uint32(1774746000))
	f.Add("*/5 1-3 L-2 JAN,mar */2", "+05:30", uint32(0))
	f.Add("@hourly", "Australia/Lord_Howe", uint32(1775314800))
	f.Fuzz(func(t *testing.T, expression, zoneName string, seconds uint32) {
		zone, err := Zone(zoneName)
		if err != nil {
			return
		}
		calendar, err := Parse(expression, zone)
		if err != nil {
			return
		}
		for from, i := int64(seconds)*1000+1, 0; i < 3; i++ {
			slot := calendar.From(from, 0)
			if slot != 0 && slot < from {
				t.Fatalf("the first slot from %d is %d", from, slot)
			}
			from = max(from, slot+1)
		}
	})
}
