//go:build !linux

package wide

import (
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func used(b *testing.B, _ *harness.Node) usage {
	b.Skip("CPU time is read from Linux's /proc")
	return usage{}
}
