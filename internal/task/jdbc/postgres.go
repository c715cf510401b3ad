package jdbc

import (
	"context"
	"errors"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/task/database"
)

// onPostgres stores its intent just before COMMIT, since nothing lasts without that.
func (e *execution) onPostgres(ctx context.Context) error {
	s := e.statement
	r := rewrite(s.sql)
	if err := s.checkVerb(r.verb); err != nil {
		return err
	}
	if r.numbered > 0 && r.placeholders > 0 {
		return fault.Invalid("it has both ? and $1 as placeholders")
	}
	// The $1 of a new function's body needs no parameter, so too few of those are left for the server to find.
	if err := s.checkCount(r.placeholders+min(r.numbered, len(s.parameters)), " (write jsonb's operator ? as ??)"); err != nil {
		return err
	}
	return e.connection.Postgres(ctx, s.mode, func(ctx context.Context, conn *pgx.Conn) error {
		described, err := prepare(ctx, conn.PgConn(), r.sql, len(s.parameters))
		if err != nil {
			return err
		}
		if err := s.checkCount(len(described.ParamOIDs), ""); err != nil {
			return err
		}
		types, values := postgresTypes{conn.TypeMap()}, make([][]byte, len(s.parameters))
		for i, parameter := range s.parameters {
			values[i] = types.parameter(parameter, described.ParamOIDs[i])
		}
		e.rows.name(slice.Map(described.Fields, func(field pgconn.FieldDescription) string { return field.Name }))
		writers := slice.Map(described.Fields, func(field pgconn.FieldDescription) writer { return types.writer(field.DataTypeOID) })
		result := conn.PgConn().ExecPrepared(ctx, "", values, nil, nil)
		for result.NextRow() {
			if err := e.rows.add(func(dst []byte, i int) []byte { return writers[i].orNull(dst, result.Values()[i]) }); err != nil {
				return err
			}
		}
		tag, err := result.Close()
		if err != nil {
			return err
		}
		e.count = tag.RowsAffected()
		if err := e.accept(ctx); err != nil {
			return err
		}
		if !e.once {
			return e.checkHeld()
		}
		if e.transaction, err = database.TransactionOf(ctx, conn); err != nil {
			return err
		}
		return e.intend(e.output())
	})
}

const indeterminateType = "42P18"

var numberedParameter = regexp.MustCompile(`\$(\d+)`)

// prepare has the server choose each parameter's type, so that text fits an integer, a date or a uuid.
// One that nothing gives a type, as in "? IS NULL", is text, as all are in JDBC. The server names those one at a time.
func prepare(ctx context.Context, conn *pgconn.PgConn, sql string, parameters int) (*pgconn.StatementDescription, error) {
	types := make([]uint32, parameters)
	if parameters == 0 {
		return conn.Prepare(ctx, "", sql, nil)
	}
	for command := "SAVEPOINT unprepared"; ; command = "ROLLBACK TO unprepared" {
		if err := conn.Exec(ctx, command).Close(); err != nil {
			return nil, err
		}
		described, err := conn.Prepare(ctx, "", sql, types)
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		if !ok || refusal.Code != indeterminateType {
			return described, err
		}
		n := 0
		if match := numberedParameter.FindStringSubmatch(refusal.Message); match != nil {
			n, _ = strconv.Atoi(match[1])
		}
		if n < 1 || n > parameters || types[n-1] != 0 {
			return nil, err
		}
		types[n-1] = pgtype.TextOID
	}
}
