package task

import (
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Call makes the requests of one outgoing task type. It is safe for concurrent use.
type Call interface {
	// Run makes one request. The context carries the task's trace, and if it ends first the result is dropped.
	// Otherwise it ends once the result is stored.
	Run(ctx context.Context, request Request) Result
}

// Request is a claimed task, as its Call sees it.
type Request struct {
	// Task.Rounds counts the earlier results of this attempt that asked to be called Again.
	Task *state.Task
	// Namespace is the task's, and Grants are that one's as of this request.
	Namespace string
	Grants    grant.Set
	// Input is a jsonv value, with its secrets filled in.
	Input any
	// Redact hides those secrets, and the run's masked values, in a text.
	Redact func(text string) string
	// Header reads the task's run from the store.
	Header func() (*state.Run, error)
	// Stored reads the Input without its secrets.
	Stored func() (*jsonv.Doc, error)
	// Previous reads the output that an earlier claim stored, with an intent or a result that asked to be called Again.
	Previous func() (*jsonv.Doc, error)
	// Read gives the attempts of the task's run, and returns the store's first error.
	Read func(use func(graph.Source)) error
	// Files is nil in an engine that keeps none.
	Files Files
	// Held reports whether the claim still stands: the task is open, and has not gone back to its queue.
	Held func() (bool, error)
	// Intend stores Task.Intent for later claims to find, and the output that goes with it, if the claim is Held.
	// The intent stays until a result that is neither InDoubt nor Again.
	Intend func(transaction string, output []byte) (held bool, err error)
	// Eval runs a user's script in the script processes.
	Eval func(ctx context.Context, script eval.Request) (jsonv.Raw, error)
	// Retries counts the earlier results of this claim, each of which asked for a Retry.
	Retries int
}

// Interrupted reports whether an earlier claim of the attempt lapsed. Its node may have died after it made the request.
func (r Request) Interrupted() bool { return r.Task.InDoubt && r.Task.PollCount > 1 }

// Says reports whether an input is true.
func (r Request) Says(key string) bool {
	value, _ := jsonv.Member(r.Input, key)
	return jsonv.Open(value) == true
}

// Result is the outcome of one request.
type Result struct {
	Failed bool
	// Terminal is true for a failure that no retry can mend: FAILED_WITH_TERMINAL_ERROR.
	Terminal bool
	// InDoubt is true for a failure after which the request may have had its effect all the same, so that it is undone.
	InDoubt bool
	// Reason is redacted before it is stored. Output is not.
	Reason string
	// Output is a compact JSON object, or nil.
	Output []byte
	// Masked are keys in Output that the run must hide from now on.
	Masked []string
	// Tokens are what a model has used for the request, even for one that Failed.
	Tokens model.TokenUsage
	// Release, unless nil, is called once Output is stored, so that other calls can wait for the memory that it holds.
	Release func()

	// Again, if above 0 in a result that has not Failed, keeps the task IN_PROGRESS with this Output and Reason, and has
	// it called again so much later, on any node. That is stored, and the task holds no slot, lease or memory meanwhile.
	Again time.Duration
	// Retry says that there is no outcome yet. The request is made again after a pause, for as long as the task is open.
	Retry bool
	// Requeue says why this node cannot make the request now. The task goes back to its queue, for any node to take.
	Requeue error
}

// Refuse returns a terminal failure.
func Refuse(reason string) Result { return Result{Failed: true, Terminal: true, Reason: reason} }

// Registry holds the Call of each outgoing task type.
type Registry map[string]Call

// Close closes the calls that keep connections.
func (r Registry) Close() {
	for _, call := range r {
		if closer, ok := call.(interface{ Close() }); ok {
			closer.Close()
		}
	}
}
