package jdbc

import (
	"bytes"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/database"
)

var (
	// mysqlVerb passes over comments, but not over those that the server executes: /*! and /*M!.
	mysqlVerb = regexp.MustCompile(`^(?:[\s(]|(?:#|--[ \t\r])[^\n]*\n|--\n|/\*(?:[^!M*]|M[^!*]|M?\*+[^*/])(?:[^*]|\*+[^*/])*\*+/|/\*M?\*+/)*(\w+)`)
	// transactionalVerbs never commit by themselves.
	transactionalVerbs = []string{"INSERT", "UPDATE", "DELETE", "REPLACE", "WITH"}
	// writesFile looks into strings too, since where one ends depends on the server's sql_mode.
	writesFile = regexp.MustCompile(`(?is)into.*(outfile|dumpfile)`)
)

// onMySQL stores its intent before the statement, since DDL, a procedure and a table without transactions do not wait for COMMIT.
func (e *execution) onMySQL(ctx context.Context) error {
	s, verb := e.statement, ""
	if match := mysqlVerb.FindStringSubmatch(s.sql); match != nil {
		verb = match[1]
	}
	if err := s.checkVerb(verb); err != nil {
		return err
	}
	if s.mode == database.ReadOnly && writesFile.MatchString(s.sql) { // which a read-only transaction allows
		return fault.Invalid("type is SELECT, so it cannot write INTO OUTFILE or DUMPFILE")
	}
	return e.connection.MySQL(ctx, s.mode, func(ctx context.Context, session database.MySQLSession) error {
		prepared, err := session.PrepareContext(ctx, s.sql) // it goes with the session
		if err != nil {
			return err
		}
		if err := s.checkCount(prepared.NumInput(), ""); err != nil {
			return err
		}
		values := make([]driver.NamedValue, len(s.parameters))
		for i, parameter := range s.parameters {
			values[i] = driver.NamedValue{Ordinal: i + 1, Value: mysqlParameter(parameter)}
		}
		if e.once {
			if err := e.intend(nil); err != nil {
				return err
			}
		}
		result, err := prepared.(driver.StmtQueryContext).QueryContext(ctx, values)
		if err != nil {
			return err
		}
		if err := readMySQL(result, &e.rows); err != nil {
			return err
		}
		if s.mode == database.ReadWrite {
			if err := e.countOnMySQL(ctx, session); err != nil {
				return err
			}
		}
		if err := e.accept(ctx); err != nil {
			return err
		}
		if err := e.checkHeld(); err == nil || !e.once {
			return err
		}
		return rollBackMySQL(ctx, session, verb)
	})
}

// rollBackMySQL returns an error that says whether the statement is surely undone, which settles its intent.
func rollBackMySQL(ctx context.Context, session database.MySQLSession, verb string) error {
	if _, err := session.ExecContext(ctx, "ROLLBACK", nil); err != nil {
		return err
	}
	warnings, err := database.QueryInt(ctx, session, "SELECT CAST(@@warning_count AS SIGNED)") // of tables without transactions
	if err != nil || warnings > 0 || !slices.Contains(transactionalVerbs, strings.ToUpper(verb)) {
		return fmt.Errorf("its task had moved on, but %w", database.ErrInDoubt)
	}
	return errors.New("its task had moved on, so it was rolled back")
}

// mysqlParameter binds text. Compared with the number 0, a text column would match every value that is no number.
func mysqlParameter(value any) driver.Value {
	switch value = jsonv.Open(value); value {
	case nil:
		return nil
	case true:
		return "1"
	case false:
		return "0"
	}
	return parameterText(value)
}

func readMySQL(result driver.Rows, into *rows) error {
	columns := result.Columns()
	into.name(columns)
	row, types := make([]driver.Value, len(columns)), make([]string, len(columns))
	for i := range columns {
		types[i] = result.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
	}
	for len(columns) > 0 {
		err := result.Next(row)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = into.add(func(dst []byte, i int) []byte { return appendMySQL(dst, row[i], types[i]) })
		}
		if err != nil {
			return err
		}
	}
	return result.Close() // a procedure may fail after its first result
}

func (e *execution) countOnMySQL(ctx context.Context, session database.MySQLSession) (err error) {
	if e.count, err = database.QueryInt(ctx, session, "SELECT ROW_COUNT()"); err != nil {
		return err
	}
	e.count = max(e.count, int64(e.rows.count)) // it is -1 after RETURNING
	e.lastInsertID, err = database.QueryInt(ctx, session, "SELECT CAST(LAST_INSERT_ID() AS SIGNED)")
	return err
}

func appendMySQL(dst []byte, value driver.Value, columnType string) []byte {
	switch value := value.(type) {
	case nil:
		return append(dst, "null"...)
	case float32:
		return strconv.AppendFloat(dst, float64(value), 'g', -1, 32)
	case []byte:
		return appendMySQLBytes(dst, value, columnType)
	}
	return fmt.Append(dst, value) // an integer, or a double
}

func appendMySQLBytes(dst, data []byte, columnType string) []byte {
	switch {
	case columnType == "DECIMAL", columnType == "UNSIGNED BIGINT":
		return appendNumber(dst, withoutZeroFill(data))
	case columnType == "JSON":
		return appendJSON(dst, data)
	case columnType == "DATETIME", columnType == "TIMESTAMP":
		if bytes.ContainsRune(data, '.') {
			data = bytes.TrimSuffix(bytes.TrimRight(data, "0"), []byte("."))
		}
		return appendTimestamp(dst, data)
	case columnType == "BIT":
		var bits uint64
		for _, b := range data {
			bits = bits<<8 | uint64(b)
		}
		return strconv.AppendUint(dst, bits, 10)
	case strings.HasSuffix(columnType, "BLOB"), strings.HasSuffix(columnType, "BINARY"), columnType == "GEOMETRY", columnType == "VECTOR":
		return appendBase64(dst, data)
	}
	return appendText(dst, data)
}

func withoutZeroFill(digits []byte) []byte {
	for len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) {
		digits = digits[1:]
	}
	return digits
}
