package sqlstore

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func FuzzSplit(f *testing.F) {
	long := strings.Repeat(`ab\"`, 40_000)
	for _, seed := range []string{"", `{"a":"` + long + `","b":[["` + long + `\\"],1]}`, `}]"` + long, strings.Repeat("[", 5000)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decodeManifest(data) // it must not panic
		pieces := splitter{}.split(data)
		decoded, err := decodeManifest(encodeManifest(pieces))
		alike := func(a, b piece) bool {
			return a.size == b.size && a.hash == b.hash && (a.isPart || bytes.Equal(a.data, b.data))
		}
		if err != nil || !slices.EqualFunc(pieces, decoded, alike) {
			t.Fatalf("the manifest reads back otherwise: %v", err)
		}
		var joined []byte
		for _, p := range pieces {
			joined = append(joined, p.data...)
		}
		if !bytes.Equal(joined, data) {
			t.Fatal("the pieces do not make the whole")
		}
	})
}
