package validate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func FuzzDefinition(f *testing.F) {
	files, _ := filepath.Glob("../../../examples/*.json")
	for _, file := range files {
		example, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(example)
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		def := model.NewWorkflowDef()
		if wire.Decode(source, def) != nil || len(validate.Workflow(def, validate.Options{})) > 0 {
			return
		}
		stored, err := wire.Encode(def)
		if err == nil {
			_, err = plan.Compile(stored)
		}
		if err != nil && !fault.IsRefusal(err) {
			t.Errorf("an accepted definition is the server's fault: %v", err)
		}
	})
}
