package e2e

import (
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
