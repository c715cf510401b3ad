package outbound

import (
	"errors"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ShortagePause is how long to wait before dialling again after a shortage.
const ShortagePause = 100 * time.Millisecond

// IsShortage reports whether a connection could not be made because this machine has run out of something, such as open files.
func IsShortage(err error) bool {
	dial, ok := errors.AsType[*net.OpError](err)
	if !ok || dial.Op != "dial" && dial.Op != "proxyconnect" {
		return false
	}
	// The resolver keeps only the text of its cause.
	return slices.ContainsFunc([]syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM}, func(cause syscall.Errno) bool {
		return strings.HasSuffix(dial.Error(), cause.Error())
	})
}

// MaxCalls is how many calls a node makes at once. Each may hold a socket and a temporary file and leave an idle
// connection, and the node needs open files for its store and its clients too.
func MaxCalls() int {
	const most, filesPerCall = 1280, 4 // so that a namespace alone has over 1,024
	return int(max(min(openFilesLimit()/filesPerCall, most), 1))
}
