package api

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

var errTooDeep = errors.New("nested past the depth limit")

// maxSkimBytes bounds how far past the limit a refused result is read for its task's id.
const maxSkimBytes = 1 << 30

// failRefusedResult fails the attempt whose result has been refused for its size or depth. Its worker will not send another.
// It returns the error to answer with, which is the store's if that fails, so that the worker tries again.
func (c *call) failRefusedResult(refusal error) error {
	if c.route == nil || c.route.need != worker {
		return refusal
	}
	if !errors.Is(refusal, fault.ErrTooLarge) && !errors.Is(refusal, errTooDeep) {
		return refusal
	}
	if err := c.failAttempt("The worker's result was refused: " + refusal.Error()); errors.Is(err, fault.ErrUnavailable) {
		return err
	} else if err != nil {
		c.logUnexpected(err)
	}
	return refusal
}

func (c *call) failAttempt(reason string) error {
	if _, isResult := c.route.body.(model.TaskResult); isResult {
		taskID := skimMember(io.MultiReader(bytes.NewReader(c.in.Bytes()), io.LimitReader(c.request.Body, maxSkimBytes)), "taskId")
		if err := c.admitTask(taskID); err != nil {
			return err
		}
		return c.Engine.RefuseResult(c.ctx, taskID, reason)
	}
	if c.route.index("taskRefName") < 0 || c.limited() {
		return nil
	}
	c.values = c.values[:0]
	if err := c.parseParams(); err != nil {
		return err
	}
	return c.Engine.RefuseResultByRef(c.ctx, c.workflowID(), c.text("taskRefName"), reason)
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
