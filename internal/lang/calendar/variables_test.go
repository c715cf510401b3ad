package calendar

import (
	"testing"
	"time"
)

func TestDateOffsetsCountDaysOfTheSlotsZone(t *testing.T) {
	zone, err := Zone("America/Sao_Paulo")
	if err != nil {
		t.Fatal(err)
	}
	slot := time.Date(2018, 11, 5, 0, 30, 0, 0, zone) // the day before began at 01:00
	for text, want := range map[string]string{
		"${scheduledDate-1d}":                     "2018-11-04",
		"${scheduledDate}/${scheduledDate+57d}":   "2018-11-05/2019-01-01",
		"${scheduledTime}":                        "1541385000000",
		"${scheduledDate-1} ${scheduledDay} ${x}": "${scheduledDate-1} ${scheduledDay} ${x}",
	} {
		if got := Expand(text, slot); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
