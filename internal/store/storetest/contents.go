package storetest

import (
	"io"
	"strings"
	"testing/iotest"

	"github.com/attacca-engine/attacca/internal/store"
)

func (contract) ContentsAreReadFromAnyOffsetUntilDeleted(f *fixture) {
	const chunk = 512 << 10
	whole, other := Noise(1, 2*chunk), f.handle()
	read := func(id string, offset int) (string, error) {
		content, err := other.OpenContent(f.Context(), id, int64(offset))
		if err != nil {
			return "", err
		}
		defer content.Close()
		data, err := io.ReadAll(content)
		return string(data), err
	}
	f.ok(f.s.WriteContent(f.Context(), "whole", iotest.HalfReader(strings.NewReader(whole))))
	f.ok(f.s.WriteContent(f.Context(), "empty", strings.NewReader("")))
	for _, offset := range []int{0, chunk - 1, chunk, len(whole) - 1} {
		if must(read("whole", offset))(f) != whole[offset:] {
			f.Errorf("the content from %d has changed", offset)
		}
	}
	cut := io.ErrUnexpectedEOF
	f.fails(f.s.WriteContent(f.Context(), "cut", io.MultiReader(strings.NewReader(whole), iotest.ErrReader(cut))), cut)
	for _, id := range []string{"whole", "whole", "cut", "never"} {
		f.ok(f.s.DeleteContent(f.Context(), id))
		_, err := read(id, 0)
		f.fails(err, store.ErrNoContent)
	}
	if got := must(read("empty", 0))(f); got != "" {
		f.Errorf("an empty content reads %q", got)
	}
}
