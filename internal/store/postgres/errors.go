package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// connectError marks a connection that could not be had, was lost, or is of no use for now.
type connectError struct{ error }

func (e *connectError) Unwrap() error { return e.error }

var (
	errUnconfirmed = &connectError{errors.New("PostgreSQL is not confirming commits, as when its synchronous standby is down")}
	errReadOnly    = &connectError{errors.New("the server is a standby, or is read-only")}
)

// The SQLSTATE codes that the store acts on.
const (
	serializationFailure  = "40001"
	deadlock              = "40P01"
	uniqueViolation       = "23505"
	lockNotAvailable      = "55P03"
	readOnlyTransaction   = "25006"
	undefinedTable        = "42P01"
	undefinedSchema       = "3F000"
	insufficientPrivilege = "42501"
)

// passingCodes start the codes of faults that no data causes: the connection, a conflict, resources, a lock timeout,
// an operator or a timeout, the server's system, a standby, and an idle transaction.
var passingCodes = []string{"08", "40", "53", lockNotAvailable, "57", "58", readOnlyTransaction, "25P03"}

func outage(err error) bool {
	if _, lost := errors.AsType[*connectError](err); lost || errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return slices.ContainsFunc(passingCodes, func(code string) bool { return strings.HasPrefix(failure.Code, code) })
	}
	return false
}

// lostRace reports whether a transaction was rolled back because of another, and may succeed at once.
// Two nodes that create the same run cannot lock it first; the loser's guards see it on the next try.
func lostRace(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (failure.Code == serializationFailure || failure.Code == deadlock ||
		failure.Code == uniqueViolation && namesIndexOfRuns(failure))
}

// namesIndexOfRuns goes by the message, which is all that Citus passes on from a worker.
func namesIndexOfRuns(failure *pgconn.PgError) bool {
	return strings.Contains(failure.Message, "runs_pkey") || strings.Contains(failure.Message, "runs_by_alias")
}

func guessedWrong(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.Contains(failure.Message, wrongGuess)
}

func failedWith(err error, codes ...string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, failure.Code)
}

func waitedTooLong(err error) bool { return failedWith(err, lockNotAvailable) }

func readOnly(err error) bool {
	return failedWith(err, readOnlyTransaction) || errors.Is(err, errReadOnly)
}

func classify(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		return err
	case outage(err):
		return fault.Unavailable("the database is unavailable: %w", err)
	}
	return err
}
