package plan

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/kind"
)

// stampStart begins a source that is stamped with a version of the table of kinds. It begins no definition or skill.
const stampStart = `{"kinds":`

// stamp leaves version 0 unwritten, so that the sources from before stamps keep their hashes.
func stamp(kinds kind.Version, frozen []byte) []byte {
	if kinds == 0 || len(frozen) == 0 {
		return frozen
	}
	return fmt.Appendf(nil, "%s%d,%s", stampStart, kinds, frozen[1:])
}

func unstamp(source []byte) (kinds kind.Version, frozen []byte, err error) {
	stamped, found := bytes.CutPrefix(source, []byte(stampStart))
	if !found {
		return 0, source, nil
	}
	digits, rest, _ := bytes.Cut(stamped, []byte(","))
	version, err := strconv.Atoi(string(digits))
	if kinds = kind.Version(version); kinds.Number() > kind.Latest() { // this release would hand the newer types to workers
		err = fmt.Errorf("a newer release made it, with version %d of the task types", kinds.Number())
	}
	return kinds, append([]byte("{"), rest...), err
}

// WithKinds returns the plan as a run sees it that began under a version of the table of kinds.
func (p *Plan) WithKinds(kinds kind.Version) (*Plan, error) {
	if kinds == p.Kinds {
		return p, nil
	}
	return Compile(stamp(kinds, p.Frozen))
}
