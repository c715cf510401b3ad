package jq

func pathBuiltins() table {
	return table{
		"path/1":       func(args []*node) *node { return pathsOf(args[0]) },
		"paths/0":      fixed(pathsOf(descendants)),
		"paths/1":      func(args []*node) *node { return pathsOf(pipe(descendants, conditional(args[0], identity, empty))) },
		"getpath/1":    func(args []*node) *node { return pathAccess(args[0]) },
		"setpath/2":    func(args []*node) *node { return pathAssignment(args[0], args[1]) },
		"delpaths/1":   ofArgument(deleteListedPaths),
		"del/1":        func(args []*node) *node { return deletion(args[0]) },
		"fromstream/1": func(args []*node) *node { return assembly(args[0]) },
	}
}

var descendants = pipe(iteration(true), descent)

func pathsOf(f *node) *node {
	return generated(func(env *frame, in any, out emit) error {
		return f.eachPath(env, in, func(path []any) error { return out(path, nil) })
	})
}

func pathAccess(paths *node) *node {
	get := func(in, value any) (any, error) {
		path, err := asPath(value)
		if err != nil {
			return nil, err
		}
		return getPath(in, path)
	}
	n := &node{each: func(env *frame, in any, at *trail, out emit) error {
		return paths.each(env, in, nil, func(path any, _ *trail) error {
			value, err := get(in, path)
			if err != nil {
				return err
			}
			end := at
			for _, key := range path.([]any) {
				if end != nowhere {
					end = stepTo(end, key)
				}
			}
			return out(value, end)
		})
	}}
	n.one = binary(identity, paths, get).one
	return n
}

// pathAssignment is setpath.
func pathAssignment(path, source *node) *node {
	set := func(in any, args []any, own *ownership) (any, error) {
		keys, err := asPath(args[0])
		if err != nil {
			return nil, err
		}
		if isContainer(args[1]) { // it may be a part of the input
			own.release()
		}
		return own.update(in, keys, replaceWith(args[1]))
	}
	operands := []*node{path, source}
	if !allSingle(operands...) {
		return combine(operands, func(in any, args []any) (any, error) { return set(in, args, new(ownership)) })
	}
	return edited(func(env *frame, in any, own *ownership) (any, error) {
		args, err := valuesOfSingles(env, in, operands)
		if err != nil {
			return nil, err
		}
		return set(in, args, own)
	})
}

func deleteListedPaths(in, listed any) (_ any, err error) {
	list, ok := listed.([]any)
	if !ok {
		return nil, throw("Paths must be specified as an array")
	}
	paths := make([][]any, len(list))
	for i, item := range list {
		if paths[i], err = asPath(item); err != nil {
			return nil, err
		}
	}
	return deletePaths(in, paths)
}

func deletion(f *node) *node {
	return computed(func(env *frame, in any) (any, error) {
		paths, err := f.paths(env, in)
		if err != nil {
			return nil, err
		}
		return deletePaths(in, paths)
	})
}

// assembly is fromstream. An event is [path, leaf], or [path] at the end of the container that holds that path.
func assembly(events *node) *node {
	return generated(func(env *frame, in any, out emit) error {
		var value any
		var own ownership
		return events.each(env, in, nil, func(item any, _ *trail) error {
			event, _ := item.([]any)
			if len(event) == 0 {
				return badValue(item, "is not an event of a stream")
			}
			path, err := asPath(event[0])
			isLeaf := len(event) > 1
			if err == nil && isLeaf {
				value, err = own.update(value, path, replaceWith(event[1]))
			}
			if err != nil || len(path) != bit(!isLeaf) {
				return err
			}
			whole := value
			value, own = nil, ownership{}
			return out(whole, nil)
		})
	})
}
