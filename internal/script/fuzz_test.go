package script

import (
	"bytes"
	"testing"
)

// A Python script can write to the pipe itself, so a frame is users' input.
func FuzzFrames(f *testing.F) {
	f.Add(appendFrame(nil, replyOK, `{"a":1}`))
	f.Add([]byte("\x00\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const most = 64
		tag, body, err := readFrame(bytes.NewReader(data), most)
		if len(body) > most || err == nil && !bytes.HasPrefix(data, appendFrame(nil, tag, body)) {
			t.Errorf("got %d, %q, %v", tag, body, err)
		}
	})
}
