//go:build !unix

package outbound

import "math"

func openFilesLimit() uint64 { return math.MaxUint64 }
