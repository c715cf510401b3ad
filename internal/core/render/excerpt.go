package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	// HeadBytes is enough of a payload's JSON to fill an excerpt, even if its characters are escaped.
	HeadBytes = 32 << 10
	// excerptBytes is the most text that search shows of a payload, with the cutMark.
	excerptBytes = 10_000
	cutMark      = "... [cut at 10 KB]"
)

// Excerpt is a payload as a summary shows it.
type Excerpt struct {
	Text string
	// Size is the length of the whole text or, if that was not made, of the payload's JSON.
	Size int
}

// wholeText returns all of a payload, masked.
func wholeText(data []byte, masked []string) Excerpt {
	text := expr.Text(jsonv.Raw(mask(data, masked)))
	return Excerpt{text, len(text)}
}

// ExcerptOf returns what search shows of a payload of the given size, from the start of its JSON.
func ExcerptOf(stream Stream, head []byte, size int, masked []string) Excerpt {
	var excerpt Excerpt
	if len(head) < size {
		excerpt = Excerpt{wholeText(stream.Show(jsonv.Close(head), masked), nil).Text, size}
	} else if excerpt = wholeText(stream.Show(head, masked), nil); excerpt.Size <= excerptBytes {
		return excerpt
	}
	excerpt.Text = strings.ToValidUTF8(excerpt.Text[:min(len(excerpt.Text), excerptBytes-len(cutMark))], "") + cutMark
	return excerpt
}

// RunTexts lists the texts of a run's summary that freeText looks into, besides its payloads.
func RunTexts(r *state.Run) []string {
	texts := []string{r.ID, r.Name, string(r.Status), r.CorrelationID, r.Reason, r.CreatedBy, r.IdempotencyKey, r.Origin.Event, r.ParentID}
	texts = slices.AppendSeq(slices.AppendSeq(texts, maps.Values(r.Labels)), maps.Values(r.Domains))
	return append(append(texts, r.FailedRefs...), r.FailedNames...)
}

// TaskTexts is RunTexts for a record.
func TaskTexts(t *state.Task) []string {
	return []string{t.ID(), t.Type, t.DefName, t.RunID, t.Workflow, string(t.Status), t.CorrelationID, t.Domain, t.Reason}
}
