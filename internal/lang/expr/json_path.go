package expr

import "errors"

// Path is a JSONPath that stands alone, outside any template. Its leading "$." is optional.
type Path struct{ path *path }

// ParsePath refuses a path that could never have a value.
func ParsePath(source string) (Path, error) {
	parsed, err := parsePath(source)
	if err == nil && parsed.broken {
		err = errors.New("it calls an unknown function")
	}
	return Path{parsed}, err
}

// Read returns what the path leads to, or the list of its matches. It is nil if there is none, or finding it passes a bound.
func (p Path) Read(root any) any {
	ev := newEvaluator(nil)
	if value, found := p.path.read(ev, root, root); found && ev.err == nil {
		return value
	}
	return nil
}
