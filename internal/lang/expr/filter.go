package expr

// condition is the inside of [?()], tested with @ as item and $ as root.
type condition interface {
	holds(ev *evaluator, item, root any) bool
}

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

type anyOf []condition

func (c anyOf) holds(ev *evaluator, item, root any) bool {
	for _, alternative := range c {
		if alternative.holds(ev, item, root) {
			return true
		}
	}
	return false
}

type allOf []condition

func (c allOf) holds(ev *evaluator, item, root any) bool {
	for _, term := range c {
		if !term.holds(ev, item, root) {
			return false
		}
	}
	return true
}

type not struct{ inner condition }

func (c not) holds(ev *evaluator, item, root any) bool { return !c.inner.holds(ev, item, root) }

type exists struct{ path *path }

func (c exists) holds(ev *evaluator, item, root any) bool {
	v, found := c.path.read(ev, item, root)
	if found && c.path.many {
		return len(v.([]any)) > 0
	}
	return ev.spend(1) && found
}

type comparison struct {
	left     operand
	operator operator
	right    operand
}

func (c comparison) holds(ev *evaluator, item, root any) bool {
	left, right := c.left.value(ev, item, root), c.right.value(ev, item, root)
	return ev.spend(1) && c.operator(ev, left, right)
}
