package validate

import (
	"bytes"
	"iter"

	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// uses yields the expressions of an object that stands at the given path, but for the server's variables.
func (o *outline) uses(at *path, object model.Object) iter.Seq2[*path, expr.Use] {
	return func(yield func(*path, expr.Use) bool) {
		if !bytes.ContainsAny(object, `$\`) {
			return
		}
		for _, use := range expr.Uses(jsonv.NewDoc(object)) {
			if !o.isServerVariable(use.Expression) && !yield(at.field(use.At), use) {
				return
			}
		}
	}
}

func (o *outline) isServerVariable(name string) bool {
	if name == "CPEWF_TASK_ID" || name == "NETFLIX_ENV" || name == "NETFLIX_STACK" {
		return true
	}
	return o.options.ServerVariable != nil && o.options.ServerVariable(name)
}

// checkVariables refuses the server's variables that the namespace is not granted.
func (o *outline) checkVariables(r *report, at *path, object model.Object) {
	if o.options.Grants == (grant.Set{}) || o.options.ServerVariable == nil {
		return
	}
	for _, use := range expr.Uses(jsonv.NewDoc(object)) {
		if err := o.options.Grants.Variable(use.Expression); err != nil && o.options.ServerVariable(use.Expression) {
			r.addValue(at.field(use.At), use.Expression, "%v", err)
		}
	}
}

func (o *outline) checkExpressions(r *report, at *path, object model.Object, anyRoot bool) {
	for at, use := range o.uses(at, object) {
		switch {
		case use.Err != nil:
			r.addValue(at, use.Expression, "${%.200s} is not a valid path: %v", use.Expression, use.Err)
		case !anyRoot && use.Root != "workflow" && o.byRef[use.Root] == nil:
			r.addValue(at, use.Expression, "${%.200s} starts with %.80q, which is neither workflow nor a taskReferenceName; write $${ for a literal ${",
				use.Expression, use.Root)
		}
	}
}
