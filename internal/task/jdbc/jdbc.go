// Package jdbc is the call of JDBC tasks, which run one SQL statement on a named connection.
//
// An UPDATE takes effect once. Its attempt stores an intent before the change can last, and a claim that finds one
// runs nothing until it knows that the change was not made. PostgreSQL can be asked that, and MySQL cannot.
package jdbc

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/database"
)

const (
	invalidInput = "Invalid JDBC task input: "
	// A transaction's fate is asked for so many times, a second further apart each time: about half an hour in all.
	maxInquiries = 60
)

var (
	errUnexpectedCount = errors.New("the statement was rolled back")
	errUnwanted        = errors.New("the task has moved on")
)

// Call implements task.Call.
type Call struct {
	Connections *database.Connections
	Limits      limit.Limits
}

// execution is one claim's work.
type execution struct {
	statement
	request    task.Request
	connection *database.Connection
	// once is true for a statement that must not take effect twice.
	once bool

	rows                rows
	count, lastInsertID int64
	// release, unless nil, gives back the memory that is reserved for the rows.
	release func()
	// transaction is set on PostgreSQL, for the intent.
	transaction string
	// outage is why it could not be told whether the claim stands.
	outage error
}

// Run runs the statement in a transaction of its own.
func (c Call) Run(ctx context.Context, request task.Request) task.Result {
	s, err := parseStatement(request.Input)
	if err != nil { // Conductor retries a task of no known type
		return task.Result{Failed: true, Terminal: !errors.Is(err, errType), Reason: invalidInput + err.Error()}
	}
	connection, err := c.Connections.Get(request.Grants, s.connectionID)
	if err != nil {
		return task.Refuse(invalidInput + err.Error())
	}
	e := &execution{
		statement: s, request: request, connection: connection, once: s.mode == database.ReadWrite && !request.Says("idempotent"),
		rows: rows{limits: c.Limits.OrDefaults(), tooLarge: connection.TooLarge},
	}
	if request.Task.Intent != nil {
		if result, rolledBack := e.inquire(ctx, request.Task.Intent); !rolledBack {
			return result
		}
	}
	run := e.onMySQL
	if connection.IsPostgres() {
		run = e.onPostgres
	}
	result := e.result(run(ctx))
	if result.Output != nil {
		result.Release = e.release
	} else if e.release != nil {
		e.release()
	}
	return result
}

func (e *execution) result(err error) task.Result {
	inDoubt := errors.Is(err, database.ErrInDoubt)
	switch {
	case err == nil:
		return task.Result{Output: e.output()}
	case inDoubt && e.transaction != "":
		return e.inquireLater(e.output(), err)
	case !inDoubt && errors.Is(err, errUnwanted):
		return task.Result{Retry: true, Requeue: e.outage} // a Retry ends with the claim
	}
	result := task.Result{
		Failed: true, Terminal: errors.Is(err, fault.ErrInvalid) || e.once && inDoubt, InDoubt: inDoubt, Reason: reason("The SQL statement failed", err),
	}
	if errors.Is(err, errUnexpectedCount) {
		result.Output = jsonv.Encode(jsonv.NewObject("update_count", jsonv.Int(e.count)))
	}
	return result
}

func reason(sentence string, cause error) string {
	return strings.ToValidUTF8(sentence+": "+cause.Error(), "\uFFFD")
}

func (e *execution) output() []byte {
	output := jsonv.NewObject()
	if e.mode == database.ReadOnly || len(e.rows.keys) > 0 {
		output.Set("result", e.rows.list())
	}
	if e.mode == database.ReadWrite {
		output.Set("update_count", jsonv.Int(e.count))
	}
	if e.lastInsertID > 0 {
		output.Set("last_insert_id", jsonv.Int(e.lastInsertID))
	}
	return jsonv.Encode(output)
}

// accept follows a statement that has run.
func (e *execution) accept(ctx context.Context) (err error) {
	if e.mode == database.ReadWrite && e.expectedCount > 0 && e.count != e.expectedCount {
		return fmt.Errorf("it matched %d rows and expectedUpdateCount is %d, so %w", e.count, e.expectedCount, errUnexpectedCount)
	}
	e.release, err = e.connection.Reserve(ctx, len(e.rows.data))
	return err
}

// checkHeld refuses the commit of a task that has been cancelled, has timed out, or is being run elsewhere.
func (e *execution) checkHeld() error {
	if e.mode == database.ReadOnly {
		return nil
	}
	var held bool
	held, e.outage = e.request.Held()
	if held || e.once && e.outage != nil {
		return nil //nolint:nilerr // after its intent, no other claim runs it
	}
	return errUnwanted
}

func (e *execution) intend(output []byte) error {
	held, err := e.request.Intend(e.transaction, output)
	if held || errors.Is(err, fault.ErrInvalid) {
		return err
	}
	e.outage = err
	return errUnwanted
}

// inquire finds out what became of an earlier claim's change.
func (e *execution) inquire(ctx context.Context, intent *state.Intent) (_ task.Result, rolledBack bool) {
	output, err := e.request.Previous()
	switch {
	case err != nil:
		return task.Result{Requeue: err}, false
	case intent.Made:
		return task.Result{Output: output.Bytes()}, false
	case intent.Transaction == "" || !e.connection.IsPostgres():
		return unknown(errors.New("the database cannot tell")), false
	}
	switch fate, err := e.connection.FateOf(ctx, intent.Transaction); {
	case err != nil:
		return e.inquireLater(output.Bytes(), err), false
	case fate == database.UnderWay:
		return e.inquireLater(output.Bytes(), errors.New("its transaction is still open")), false
	case fate == database.Committed:
		return task.Result{Output: output.Bytes()}, false
	case fate == database.RolledBack:
		return task.Result{}, true
	}
	return unknown(errors.New("the database has restarted or been replaced since")), false
}

func (e *execution) inquireLater(output []byte, why error) task.Result {
	n := e.request.Task.Rounds + 1
	if n > maxInquiries {
		return unknown(why)
	}
	return task.Result{Again: time.Duration(n) * time.Second, Output: output, Reason: reason("Finding out whether the statement has committed", why)}
}

func unknown(why error) task.Result {
	return task.Result{Failed: true, Terminal: true, InDoubt: true, Reason: reason("The statement was interrupted and may have committed, so it is not run again", why)}
}
