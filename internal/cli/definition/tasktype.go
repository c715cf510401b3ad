package definition

import "github.com/attacca-engine/attacca/model"

// RunsOnServer reports whether the server carries out tasks of a type itself. Any other needs a worker.
func RunsOnServer(taskType string) bool {
	switch taskType {
	case model.TypeSwitch, model.TypeDecision, model.TypeForkJoin, model.TypeForkJoinDynamic, model.TypeFork, model.TypeJoin,
		model.TypeExclusiveJoin, model.TypeDoWhile, model.TypeSubWorkflow, model.TypeStartWorkflow, model.TypeDynamic,
		model.TypeWait, model.TypeHuman, model.TypeSetVariable, model.TypeTerminate, model.TypeNoop, model.TypeInline,
		model.TypeLambda, model.TypeJQ, model.TypeHTTP:
		return true
	}
	return false
}
