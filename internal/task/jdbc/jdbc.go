// Package jdbc is the call of JDBC tasks, which run one SQL statement on a named connection.
package jdbc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/database"
)

const invalidInput = "Invalid JDBC task input: "

var (
	errUnexpectedCount = errors.New("the statement was rolled back")
	errUnwanted        = errors.New("the task has moved on")
)

// Call implements task.Call.
type Call struct {
	Connections *database.Connections
	Limits      limit.Limits
}

// outcome is what a statement gave.
type outcome struct {
	rows                rows
	count, lastInsertID int64
}

// Run runs the statement in a transaction of its own.
func (c Call) Run(ctx context.Context, request task.Request) task.Result {
	s, err := parseStatement(request.Input)
	if err != nil { // Conductor retries a task of no known type
		return task.Result{Failed: true, Terminal: !errors.Is(err, errType), Reason: invalidInput + err.Error()}
	}
	connection, err := c.Connections.Get(request.Grants, s.connection)
	if err != nil {
		return task.Refuse(invalidInput + err.Error())
	}
	once := s.mode == database.ReadWrite && request.AtMostOnce()
	if once && request.Interrupted() {
		return task.Result{Failed: true, Terminal: true, InDoubt: true, Reason: "The statement was interrupted and may have committed, so it is not run again"}
	}
	run := runOnMySQL
	if connection.IsPostgres() {
		run = runOnPostgres
	}
	o := &outcome{rows: rows{limits: c.Limits.OrDefaults(), tooLarge: connection.TooLarge}}
	var cannotTell error
	err = run(ctx, connection, s, o, func() error {
		if s.mode == database.ReadOnly {
			return nil
		}
		if s.expectedCount > 0 && o.count != s.expectedCount {
			return fmt.Errorf("it matched %d rows and expectedUpdateCount is %d, so %w", o.count, s.expectedCount, errUnexpectedCount)
		}
		// If the task has timed out or its claim has lapsed, the statement is being run again elsewhere.
		var held bool
		if held, cannotTell = request.Held(); !held {
			return errUnwanted
		}
		return nil
	})
	switch {
	case err == nil:
		return task.Result{Output: o.render(s.mode)}
	case errors.Is(err, errUnwanted) && !errors.Is(err, database.ErrInDoubt):
		return task.Result{Retry: true, Requeue: cannotTell} // a Retry ends with the claim
	}
	inDoubt := errors.Is(err, database.ErrInDoubt)
	result := task.Result{
		Failed: true, Terminal: errors.Is(err, fault.ErrInvalid) || once && inDoubt, InDoubt: inDoubt,
		Reason: strings.ToValidUTF8("The SQL statement failed: "+err.Error(), "\uFFFD"),
	}
	if errors.Is(err, errUnexpectedCount) {
		result.Output = jsonv.Encode(jsonv.NewObject("update_count", jsonv.Int(o.count)))
	}
	return result
}

func (o *outcome) render(mode database.Mode) []byte {
	output := jsonv.NewObject()
	if mode == database.ReadOnly || len(o.rows.keys) > 0 {
		output.Set("result", o.rows.list())
	}
	if mode == database.ReadWrite {
		output.Set("update_count", jsonv.Int(o.count))
	}
	if o.lastInsertID > 0 {
		output.Set("last_insert_id", jsonv.Int(o.lastInsertID))
	}
	return jsonv.Encode(output)
}
