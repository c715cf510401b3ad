//go:build !linux

package wide

import (
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

func used(b *testing.B, _ *harness.Node) usage {
	testenv.Skip(b, "CPU time is read from Linux's /proc")
	return usage{}
}
