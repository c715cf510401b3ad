package script

import (
	_ "embed" // for pythonDriver
	"os/exec"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

//go:embed driver.py
var pythonDriver string

// pythonCommand starts an interpreter that answers one request. -I keeps the
// working directory and the user's own packages off its import path.
func pythonCommand(interpreter string) *exec.Cmd {
	return exec.Command(interpreter, "-I", "-X", "utf8", "-c", pythonDriver)
}

// normalisePythonResult trusts nothing of the reply, which the script could have written itself.
func normalisePythonResult(reply []byte, maxBytes int) (jsonv.Raw, error) {
	value, err := jsonv.Decode(reply)
	if err != nil {
		return nil, failure(eval.Thrown, "the script's result cannot be kept: %v", err)
	}
	result, failed := encodeResult(value, maxBytes)
	if failed != nil {
		return nil, failed
	}
	return result, nil
}
