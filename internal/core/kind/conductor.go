package kind

import "github.com/attacca-engine/attacca/model"

// OnConductor reports whether Conductor OSS 3.32 runs a type itself. It hands any other to a worker.
func (k *Kind) OnConductor() bool {
	if k.Since > 0 {
		return k.Is(AI) || k.Type == "JDBC"
	}
	return k.Type != model.TypeSimple && !k.Is(Boundary)
}
