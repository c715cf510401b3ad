package script

import (
	"encoding/binary"
	"fmt"
	"io"
)

// Parent and child exchange frames: a tag byte, a big-endian 32-bit length and
// that many bytes. A child first sends an empty frame to say that it is ready.
// A request is two frames: the source, tagged with its Language, and the input,
// tagged with an operation. The reply is tagged replyOK or with an ErrorKind.
// driver.py speaks the same protocol, but for the frame that may come before a request to set the clock.
const frameHeaderBytes = 5

const (
	opCheck byte = iota // compile, and reply with the paths of the input that the source reads
	opEval
	opReview // compile, and reply with a Review
)

const replyOK byte = 0

// setClock tags a time in milliseconds, as eight bytes. It is no Language, and has no reply.
const setClock byte = 255

func appendFrame[T string | []byte](dst []byte, tag byte, body T) []byte {
	dst = binary.BigEndian.AppendUint32(append(dst, tag), uint32(len(body)))
	return append(dst, body...)
}

func readFrame(r io.Reader, maxBytes int64) (tag byte, body []byte, err error) {
	var header [frameHeaderBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := int64(binary.BigEndian.Uint32(header[1:]))
	if size > maxBytes {
		return 0, nil, fmt.Errorf("a message of %d bytes is over the limit of %d", size, maxBytes)
	}
	body = make([]byte, size)
	_, err = io.ReadFull(r, body)
	return header[0], body, err
}

func encodeRequest(op byte, prog program, input []byte) []byte {
	request := make([]byte, 0, 2*frameHeaderBytes+len(prog.source)+len(input))
	return appendFrame(appendFrame(request, byte(prog.language), prog.source), op, input)
}
