package conductor

import (
	"bufio"
	"cmp"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/route"
)

// oversizedReason begins the reason for which an attempt fails when its result is refused. Its worker will not send another.
const oversizedReason = "The worker's result was refused: "

func (s *tasks) failOversized(r *route.Request, body io.Reader, refusal error) error {
	return s.failOversizedOf(r, "", body, refusal)
}

// failOversizedOf takes the worker of a result that names none.
func (s *tasks) failOversizedOf(r *route.Request, workerID string, body io.Reader, refusal error) error {
	found := skimMembers(body, "taskId", "workerId")
	if err := r.Guard.CheckTask(found["taskId"]); err != nil {
		return err
	}
	return s.Engine.Tasks.RefuseResult(r.Ctx, found["taskId"], cmp.Or(found["workerId"], workerID), oversizedReason+refusal.Error())
}

func (s *tasks) failOversizedByRef(r *route.Request, _ io.Reader, refusal error) error {
	return s.Engine.Tasks.RefuseResultByRef(r.Ctx, r.RunID(), r.Text("taskRefName"), r.Text("workerid"), oversizedReason+refusal.Error())
}

// skimMembers returns some short text members of a JSON object. A decoder would hold each value that it skips in memory.
func skimMembers(body io.Reader, names ...string) map[string]string {
	const longest = 8 << 10
	var (
		reader                   = bufio.NewReaderSize(body, 64<<10)
		found                    = map[string]string{}
		depth                    int
		inText, escaped, isValue bool
		text                     []byte
		name                     string
	)
	for len(found) < len(names) {
		b, err := reader.ReadByte()
		switch {
		case err != nil:
			return found
		case inText && (escaped || b != '"'):
			escaped = !escaped && b == '\\'
			if len(text) < longest {
				text = append(text, b)
			}
		case inText && depth == 1 && !isValue:
			inText, name = false, string(text)
		case inText && depth == 1 && slices.Contains(names, name):
			value, _ := jsontext.AppendUnquote(nil, `"`+string(text)+`"`) // what is malformed names nothing
			inText, found[name] = false, string(value)
		case inText:
			inText = false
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
	return found
}
