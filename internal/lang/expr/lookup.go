package expr

import (
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	secretPrefix = "workflow.secrets."
	storedPrefix = "workflow.env."
	taskIDName   = "CPEWF_TASK_ID"
)

type origin int

const (
	fromRoot origin = iota
	fromBlank
	fromSecret
	fromStored
	fromTaskID
	fromProcessOrRoot
)

// lookup is an expression that holds no other: where its value comes from, and the path into it.
type lookup struct {
	source string
	origin origin
	name   string
	path   *path // nil for the whole of a secret or a stored value, and when err is set
	err    error
}

func parseLookup(source string) *lookup {
	source = strings.TrimSpace(source)
	l := &lookup{source: source}
	switch {
	case source == "":
		l.origin, l.err = fromBlank, errors.New("the path is blank")
	case source == taskIDName:
		l.origin = fromTaskID
	case strings.HasPrefix(source, secretPrefix):
		l.parseNamed(fromSecret, secretPrefix)
	case strings.HasPrefix(source, storedPrefix):
		l.parseNamed(fromStored, storedPrefix)
	default:
		if !strings.ContainsAny(source, ".[") {
			l.origin = fromProcessOrRoot
		}
		l.path, l.err = parsePath(source)
	}
	return l
}

func (l *lookup) parseNamed(from origin, prefix string) {
	l.origin, l.name = from, l.source[len(prefix):]
	if end := strings.IndexAny(l.name, ".["); end >= 0 {
		l.name = l.name[:end]
		l.path, l.err = parseSteps(l.source, len(prefix)+end)
	}
	if l.name == "" {
		l.err = errors.New("a name must follow " + prefix)
	}
}

func (l *lookup) evaluate(ev *evaluator) (v any, many bool) {
	switch l.origin {
	case fromBlank:
		return "", false
	case fromSecret:
		return "${" + l.source + "}", false
	case fromStored:
		return l.readNamed(ev, ev.env.Stored)
	case fromTaskID:
		if ev.env.TaskID == "" {
			return "${" + taskIDName + "}", false
		}
		return ev.env.TaskID, false
	case fromProcessOrRoot:
		if ev.env.Process != nil {
			if value, ok := ev.env.Process(l.source); ok {
				return value, false
			}
		}
	}
	if l.err != nil {
		return nil, false
	}
	v, found := l.path.read(ev, ev.env.Root, ev.env.Root)
	return ev.disarm(l.path, v), found && l.path.many
}

// readNamed reads a secret or a stored value: as text, or as JSON when a path follows its name.
func (l *lookup) readNamed(ev *evaluator, read func(name string) (string, bool)) (v any, many bool) {
	if read == nil || l.err != nil {
		return nil, false
	}
	value, ok := read(l.name)
	if !ok {
		return nil, false
	}
	if l.path == nil {
		return value, false
	}
	if !ev.spend(len(value) / decodedBytesPerStep) {
		return nil, false
	}
	root, err := jsonv.Decode([]byte(value))
	if err != nil {
		return nil, false
	}
	v, found := l.path.read(ev, root, root)
	return v, found && l.path.many
}
