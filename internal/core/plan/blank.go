package plan

import (
	"sync"

	"github.com/attacca-engine/attacca/model"
)

// Blank returns a plan of one worker task. It stands in for one that is gone, in a run that goes no further.
var Blank = sync.OnceValue(func() *Plan {
	task := &model.WorkflowTask{Name: "unknown", TaskReferenceName: "unknown", Type: model.TypeSimple}
	source, err := FreezeShape(task, noRegistry{})
	if err != nil {
		panic(err)
	}
	blank, err := Compile(source)
	if err != nil {
		panic(err)
	}
	return blank
})

type noRegistry struct{}

func (noRegistry) TaskDef(string) (*model.TaskDef, error) { return nil, nil }
func (noRegistry) LatestVersion(string) (*int, error)     { return nil, nil }
