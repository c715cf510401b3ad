package plan

import (
	"cmp"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

// Blank returns a plan of one worker task. It stands in for one that is gone, in a run that goes no further.
var Blank = sync.OnceValue(func() *Plan {
	source, err := FreezeShape(&model.WorkflowTask{Name: "unknown", TaskReferenceName: "unknown", Type: model.TypeSimple}, 0, noRegistry{})
	blank, invalid := Compile(source)
	if err := cmp.Or(err, invalid); err != nil {
		panic(err)
	}
	return blank
})

type noRegistry struct{}

func (noRegistry) Kinds() kind.Version                    { return 0 }
func (noRegistry) TaskDef(string) (*model.TaskDef, error) { return nil, nil }
func (noRegistry) LatestVersion(string) (*int, error)     { return nil, nil }
