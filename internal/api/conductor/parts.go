package conductor

import (
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// maxParts bounds each list of a request that does many things at once.
const maxParts = 1000

func tooMany(most int) string { return "must have at most " + strconv.Itoa(most) + " entries" }

func waitRange(most int) string { return "must be from 0 to " + strconv.Itoa(most) }

func decodePart(r *route.Request, part model.Raw, into any) error {
	if part == nil {
		return fault.Invalid("expected an object, but found null")
	}
	return r.DecodePart(part, into)
}
