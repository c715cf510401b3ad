package conductor

import (
	"bufio"
	"io"

	"github.com/attacca-engine/attacca/internal/route"
)

// oversizedReason begins the reason for which an attempt fails when its result is refused. Its worker will not send another.
const oversizedReason = "The worker's result was refused: "

func (s *tasks) failOversized(r *route.Request, body io.Reader, refusal error) error {
	taskID := skimMember(body, "taskId")
	if err := r.Guard.CheckTask(taskID); err != nil {
		return err
	}
	return s.Engine.Tasks.RefuseResult(r.Ctx, taskID, oversizedReason+refusal.Error())
}

func (s *tasks) failOversizedByRef(r *route.Request, _ io.Reader, refusal error) error {
	return s.Engine.Tasks.RefuseResultByRef(r.Ctx, r.RunID(), r.Text("taskRefName"), oversizedReason+refusal.Error())
}

// skimMember returns a short text member of a JSON object, or "". A decoder would hold each value that it skips in memory.
func skimMember(body io.Reader, name string) string {
	const longest = 100
	var (
		reader            = bufio.NewReaderSize(body, 64<<10)
		depth             int
		inText, escaped   bool
		text              []byte
		isValue, isWanted bool
	)
	for {
		b, err := reader.ReadByte()
		switch {
		case err != nil:
			return ""
		case inText && (escaped || b != '"'):
			escaped = !escaped && b == '\\'
			if len(text) < longest {
				text = append(text, b)
			}
		case inText && depth == 1 && isValue && isWanted:
			return string(text)
		case inText:
			inText, isWanted = false, string(text) == name
		case b == '"':
			inText, text = true, text[:0]
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		case b == ':' || b == ',':
			isValue = b == ':'
		}
	}
}
