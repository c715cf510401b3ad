package feature

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/engine"
)

// Twin returns the feature of type F that another namespace's engine has among its Hooks.Twins. It passes on an error.
func Twin[F any](e *engine.Engine, err error) (twin F, _ error) {
	if err != nil {
		return twin, err
	}
	for _, candidate := range e.Hooks.Twins {
		if twin, is := candidate.(F); is {
			return twin, nil
		}
	}
	return twin, fault.Unavailable("the namespace %s has no %T", e.Namespace(), twin)
}
