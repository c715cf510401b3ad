package slice

import (
	"slices"
	"strconv"
	"testing"
)

func TestMapKeepsTheOrderAndIsNeverNil(t *testing.T) {
	if got := Map([]int{2, 1}, strconv.Itoa); !slices.Equal(got, []string{"2", "1"}) {
		t.Errorf("got %q", got)
	}
	if Map(nil, strconv.Itoa) == nil {
		t.Error("got nil for no items")
	}
}

func TestFindReturnsTheFirstMatchOrZero(t *testing.T) {
	even := func(n int) bool { return n%2 == 0 }
	if first, none := Find([]int{1, 4, 6}, even), Find([]int{1}, even); first != 4 || none != 0 {
		t.Errorf("got %d and %d, want 4 and 0", first, none)
	}
}
