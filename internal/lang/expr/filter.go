package expr

// condition is the inside of [?()], tested with @ as item and $ as root.
type condition func(ev *evaluator, item, root any) bool

// operand is a path or, without one, a literal.
type operand struct {
	path    *path
	literal any
}

// value is opened at its top level, and null when the path leads nowhere.
func (o operand) value(ev *evaluator, item, root any) any {
	if o.path == nil {
		ev.spend(1)
		return o.literal
	}
	v, _ := o.path.read(ev, item, root)
	return ev.open(v)
}

func either(a, b condition) condition {
	return func(ev *evaluator, item, root any) bool { return a(ev, item, root) || b(ev, item, root) }
}

func both(a, b condition) condition {
	return func(ev *evaluator, item, root any) bool { return a(ev, item, root) && b(ev, item, root) }
}

func not(inner condition) condition {
	return func(ev *evaluator, item, root any) bool { return !inner(ev, item, root) }
}

// exists is the condition that a path alone makes.
func (p *path) exists(ev *evaluator, item, root any) bool {
	v, found := p.read(ev, item, root)
	if found && p.many {
		return len(v.([]any)) > 0
	}
	return ev.spend(1) && found
}

func comparison(left operand, op operator, right operand) condition {
	return func(ev *evaluator, item, root any) bool {
		a, b := left.value(ev, item, root), right.value(ev, item, root)
		return ev.spend(1) && op(ev, a, b)
	}
}
