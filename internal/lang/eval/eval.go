// Package eval is how the core asks for a script to be run or reviewed, and what comes back. Package script does the work.
package eval

// Language says how a source is read and what its result is.
type Language uint8

const (
	// JavaScript gives the last statement's value. A top-level return is an error.
	JavaScript Language = iota
	// Function is the body of a JavaScript function.
	Function
	// JQ gives the list of all the query's outputs.
	JQ
	// Python is the body of a function that has each input key as a global.
	Python
	// Schema is a JSON Schema. It gives a list of violations, as strings.
	Schema
)

// Request is one evaluation.
type Request struct {
	Language Language
	Source   string
	// Input is a jsonv value. It is read only on the calling goroutine.
	Input any
	// Detached says that Input has been encoded already, and may go to another goroutine.
	Detached bool
}

// ErrorKind says what a script did wrong.
type ErrorKind uint8

const (
	// Syntax is a source that does not compile.
	Syntax ErrorKind = iota + 1
	// Thrown is an error raised while the source ran.
	Thrown
	// TimeLimit is an evaluation stopped at its time limit.
	TimeLimit
	// MemoryLimit is an evaluation, input or result that is too large.
	MemoryLimit
	// Unresolved is a schema with a reference that leads nowhere.
	Unresolved
)

// Error is a script's own fault. Any other error from an evaluation is the node's.
type Error struct {
	Kind    ErrorKind
	Message string
}

func (e *Error) Error() string { return e.Message }

// Review is what can be said of a source without running it.
type Review struct {
	// Syntax says why the source does not compile, if it does not.
	Syntax string
	// Flaws name the parts that fail whenever they are reached, such as an unknown function.
	Flaws []string
	// Keys are the members of the input that it names. There are none if it uses the input as a whole.
	Keys []string
}
