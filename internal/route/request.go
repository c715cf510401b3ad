package route

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Request is what a handler gets. It is reused afterwards, so nothing may keep it or its buffers.
type Request struct {
	Ctx   context.Context
	Route *Route
	// Values holds one for each of the route's Params.
	Values []Value
	// Namespace is the name of the request's.
	Namespace string
	// Caller is nil while keys are off.
	Caller *Caller
	// Key is what the caller may do in the request's namespace, and nil while keys are off.
	Key *model.Key
	// Status, if the handler sets it, replaces 200.
	Status int

	Input
	Out   Output
	Guard Guard
}

// Input is the server's side of a request.
type Input interface {
	// HTTP returns the request itself, for its cookies and its peer.
	HTTP() *http.Request
	// Body returns the request's bytes, whatever their content type.
	Body() ([]byte, error)
	// Stream waits until the node has the memory that a transfer holds. The route must have the option TakesBytes or ReturnsBytes.
	Stream(memory int64) (Stream, error)
	// Decode reads the body as JSON, and refuses what the caller's key may not send.
	Decode(into any) error
	// DecodePart is Decode for one part of a body that is InParts. It is not for concurrent use.
	DecodePart(part model.Raw, into any) error
	// Describe returns the reply that an error would have got, for a part that has failed alone. It logs as LogUnexpected does.
	Describe(err error) *model.Error
	// CheckLoad refuses a Priority call that was let in only for being one.
	CheckLoad() error
	// RereadPlusAsSpace reads each bare + in the path's variables as a space, which is what Java's SDK means by it.
	// Call it when the literal names found nothing. It reports true at most once, and then empties the reply.
	RereadPlusAsSpace() bool
	// LogUnexpected logs an error that the handler does not return, unless it is the caller's fault.
	LogUnexpected(err error)
}

// Output takes a reply: whole from one Set method, or else written bit by bit.
// A Set method takes a call's results as they come. Given an error, it only returns it.
type Output interface {
	view.Reply
	Header() http.Header
	SetText(text string, err error) error
	SetJSON(value any, err error) error
	// SendEvents sends a part of a text/event-stream at once. Nothing else may then be written or set.
	SendEvents(events []byte) error
	// SetRaw and SetList trust that they are given JSON.
	SetRaw(json model.Raw, err error) error
	SetList(items []model.Raw, err error) error
}

// Writer is the Output of a reply that is the JSON of a T.
type Writer[T any] interface{ Output }

// Guard refuses what the caller's key may not do. Use it for what Decode cannot see. While keys are off it passes everything.
type Guard interface {
	CheckNamespace(name string) error
	CheckTask(taskID string) error
	CheckTaskType(taskType string) error
	// CheckStart also puts the key's name in the request, which may be nil.
	CheckStart(request *model.StartWorkflowRequest) error
	CheckSkills(skills ...model.Raw) error
	// AdminOnlyIn names what only an admin may send in an event handler's action, or returns "".
	AdminOnlyIn(action model.EventAction) string
	// RequireAdmin refuses any other role, saying that what needs one. It puts an admin's call in the audit log.
	RequireAdmin(what string) error
	// RequireWorkerOf is CheckTask on a route that a viewer may call.
	RequireWorkerOf(taskID string) error
	// RequireOperator refuses a lower role, and otherwise puts the call in the audit log, also while keys are off.
	RequireOperator(what string) error
}

// Value panics unless the route declares the name, so no handler can read an undocumented parameter.
func (r *Request) Value(name string) *Value { return &r.Values[r.Route.Index(name)] }

// Text returns a text or an enum.
func (r *Request) Text(name string) string { return r.Value(name).Text }

// Flag returns a flag.
func (r *Request) Flag(name string) bool { return r.Value(name).Number != 0 }

// Int returns a number.
func (r *Request) Int(name string) int { return int(r.Value(name).Number) }

// Time returns a time.
func (r *Request) Time(name string) int64 { return r.Value(name).Number }

// List returns a list.
func (r *Request) List(name string) []string { return r.Value(name).List }

// IfGiven reads a parameter with a method such as r.Int, or returns nil if it is absent.
func IfGiven[T any](r *Request, name string, read func(name string) T) *T {
	if !r.Value(name).Given {
		return nil
	}
	return new(read(name))
}

// RunID returns the path's {workflowId}.
func (r *Request) RunID() string { return r.Text("workflowId") }

// KeyName is empty while keys are off.
func (r *Request) KeyName() string {
	if r.Key == nil {
		return ""
	}
	return r.Key.Name
}

// NoStore keeps the reply out of every cache.
func (r *Request) NoStore() { r.Out.Header().Set("Cache-Control", "no-store") }
