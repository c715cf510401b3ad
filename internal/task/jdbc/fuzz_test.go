package jdbc

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func FuzzValuesKeepTheirMeaning(f *testing.F) {
	for _, text := range []string{
		"", "NULL", `a"b\,{c}`, " -0012.50 ", "1e400", "NaN", "1 ", `\x00ff`, "\xff", `{"a": [1.0, "\ud800"], "a": null}`,
		"2030-01-31 09:00:00.120+05:30", "0001-01-01 00:00:00+14", strings.Repeat("[", jsonv.MaxDepth) + strings.Repeat("]", jsonv.MaxDepth),
	} {
		f.Add(text)
	}
	types := postgresTypes{pgtype.NewMap()}
	f.Fuzz(func(t *testing.T, text string) {
		storable := func(column any, cell []byte) {
			output := `{"result":[{"column":` + string(cell) + `}]}`
			if !jsontext.Value(output).IsValid() || jsonv.DeeperThan([]byte(output), jsonv.MaxDepth) {
				t.Errorf("%q in a column of the type %v gives %s", text, column, cell)
			}
		}
		for _, oid := range []uint32{pgtype.TextOID, pgtype.NumericOID, pgtype.JSONOID, pgtype.ByteaOID, pgtype.TimestampOID, pgtype.TimestamptzOID} {
			storable(oid, types.writer(oid)(nil, []byte(text)))
		}
		for _, name := range []string{"VARCHAR", "DECIMAL", "JSON", "BLOB", "DATETIME", "BIT"} {
			storable(name, appendMySQL(nil, []byte(text), name))
		}

		// No text can break out of its element in an array.
		item := strings.ToValidUTF8(text, "?")
		sent := []any{[]any{item, nil}, []any{"NULL", item}}
		literal := types.parameter(sent, pgtype.TextArrayOID)
		if got, want := types.writer(pgtype.TextArrayOID)(nil, literal), jsonv.Encode(sent); string(got) != string(want) {
			t.Errorf("%s is sent as %s, and read as %s", want, literal, got)
		}
	})
}
