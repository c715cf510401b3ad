package validate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
)

// maxFindings keeps the report on a huge document small.
const maxFindings = 1000

// path is a location in a document; nil is its root. It is spelled out only when something is reported there.
type path struct {
	parent   *path
	key      string
	position int // in a list; negative for a key
}

func field(key string) *path { return (*path)(nil).field(key) }

func (p *path) field(key string) *path { return &path{parent: p, key: key, position: -1} }

func (p *path) index(i int) *path { return &path{parent: p, position: i} }

func (p *path) String() string {
	var parts []string
	for ; p != nil; p = p.parent {
		if p.position >= 0 {
			parts = append(parts, "["+strconv.Itoa(p.position)+"]")
		} else {
			parts = append(parts, fmt.Sprintf(".%.200s", p.key))
		}
	}
	slices.Reverse(parts)
	return strings.TrimPrefix(strings.Join(parts, ""), ".")
}

// report collects findings. Something missing from a task is reported at the task, and a bad value at its own field.
type report struct{ found fault.Violations }

func (r *report) full() bool { return len(r.found) > maxFindings }

func (r *report) add(at *path, format string, args ...any) { r.addValue(at, "", format, args...) }

func (r *report) addValue(at *path, value, format string, args ...any) {
	if r.full() {
		return
	}
	violation := fault.Violation{Path: at.String(), Message: fmt.Sprintf(format, args...), InvalidValue: fmt.Sprintf("%.200s", value)}
	if len(r.found) == maxFindings {
		violation.Message += fmt.Sprintf(" (the list stops after %d entries)", maxFindings+1)
	}
	r.found = append(r.found, violation)
}

// need reports a message unless something holds.
func (r *report) need(holds bool, at *path, message string) {
	if !holds {
		r.add(at, "%s", message)
	}
}

func (r *report) name(at *path, name string) {
	switch {
	case len(name) > plan.MaxNameBytes:
		r.addValue(at, name, "is %d bytes long, and the limit is %d", len(name), plan.MaxNameBytes)
	case strings.ContainsRune(name, 0):
		r.addValue(at, name, "must not contain a NUL character")
	case !utf8.ValidString(name):
		r.add(at, "must be UTF-8 text")
	}
}

// pathName is for a name that routes take as a segment of their path. Browsers and proxies drop dot segments.
func (r *report) pathName(at *path, name string) {
	if name == "." || name == ".." {
		r.addValue(at, name, "must not be %q, which cannot be part of a URL", name)
	}
	r.name(at, name)
}

// planName also refuses what plan.Compile would, so that no definition registers that can never start.
func (r *report) planName(at *path, name string) {
	before := len(r.found)
	r.pathName(at, name)
	if err := plan.CheckName("it", name); err != nil && len(r.found) == before {
		r.addValue(at, name, "%v", err)
	}
}

// Name lists the reasons to refuse a name, key or id that arrives outside a document, such as in a URL.
func Name(path, name string) fault.Violations {
	var r report
	r.name(field(path), name)
	return r.found
}

// PathName is Name for something that is saved, and then named in the paths of routes.
func PathName(path, name string) fault.Violations {
	var r report
	r.pathName(field(path), name)
	return r.found
}
