package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/database"
)

const (
	// maxIndexedDimensions is pgvector's limit for an HNSW index. Longer vectors are searched without one.
	maxIndexedDimensions = 2000
	// minCandidates is how many vectors an HNSW search looks at, unless more are wanted. With pgvector's 40 it would return no more than 40.
	minCandidates = 100
	// creationLock is the advisory lock under which tables are made. It spells "vectors".
	creationLock = 0x766563746f7273
)

// PostgreSQL would cut a longer name, and so give two namespaces one table.
var sqlName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,63}$`)

var operators = map[Metric]struct{ distance, class string }{
	L2: {"<->", "vector_l2_ops"}, Cosine: {"<=>", "vector_cosine_ops"}, InnerProduct: {"<#>", "vector_ip_ops"},
}

// pgvector is a Store with a table for each namespace, in Conductor's layout.
type pgvector struct{ connection *database.Connection }

func checkSQLNames(place Place) error {
	if !sqlName.MatchString(place.Namespace) || !sqlName.MatchString(place.Index) {
		return refuse("for pgvector, namespace and index must each be 1 to 63 letters, digits, '_' or '-', but they are %.80q and %.80q", place.Namespace, place.Index)
	}
	return nil
}

// quoted folds a name as PostgreSQL does Conductor's, which are not quoted.
func quoted(name string) string { return pgx.Identifier{strings.ToLower(name)}.Sanitize() }

// table describes one that exists.
type table struct {
	// dimensions is below 1 if its column takes any number.
	dimensions int
	metric     Metric
	// comment names the index that it was made for, unless another program made it.
	comment string
}

const commentPrefix = "Attacca index "

// describe returns nil if there is no table. Unlike to_regclass, it sees one that was committed a moment ago.
func describe(ctx context.Context, conn *pgx.Conn, place Place) (*table, error) {
	var dimensions *int
	var class, comment string
	err := conn.QueryRow(ctx, `
		SELECT a.atttypmod, coalesce(obj_description(c.oid, 'pg_class'), ''), coalesce((
			SELECT o.opcname::text FROM pg_index i JOIN pg_opclass o ON o.oid = i.indclass[0]
			WHERE i.indrelid = c.oid AND i.indkey[0] = a.attnum ORDER BY i.indexrelid LIMIT 1), '')
		FROM pg_class c LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'embedding'
		WHERE c.relname::text = $1 AND pg_table_is_visible(c.oid) AND c.relkind NOT IN ('i', 'I')`, strings.ToLower(place.Namespace)).Scan(&dimensions, &comment, &class)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	case dimensions == nil:
		return nil, fmt.Errorf("the table %s has no column embedding", quoted(place.Namespace))
	}
	found := &table{dimensions: *dimensions, metric: L2, comment: comment}
	for metric, operator := range operators {
		if operator.class == class {
			found.metric = metric
		}
	}
	return found, nil
}

func (t *table) fit(place Place, vector []float32) error {
	if t.dimensions > 0 && t.dimensions != len(vector) {
		return WrongLength(place, len(vector), t.dimensions)
	}
	return nil
}

// create takes a lock, since two IF NOT EXISTS at once can both find nothing.
func create(ctx context.Context, conn *pgx.Conn, place Place, dimensions int) (*table, error) {
	if _, err := conn.Exec(ctx, fmt.Sprintf("SELECT pg_advisory_xact_lock(%d)", creationLock)); err != nil {
		return nil, err
	}
	if found, err := describe(ctx, conn, place); found != nil || err != nil {
		return found, err
	}
	statements := []string{"CREATE EXTENSION IF NOT EXISTS vector", fmt.Sprintf(
		"CREATE TABLE %s (id text PRIMARY KEY, parent_doc_id text NOT NULL, embedding vector(%d), doc text NOT NULL, metadata text NOT NULL)",
		quoted(place.Namespace), dimensions),
		fmt.Sprintf("COMMENT ON TABLE %s IS '%s%s'", quoted(place.Namespace), commentPrefix, place.Index), // sqlName allows no quote
	}
	if dimensions <= maxIndexedDimensions {
		// PostgreSQL names the index: the task's name for it may be another table's too, or a later table's own.
		class := operators[cmp.Or(place.Metric, L2)].class
		statements = append(statements, fmt.Sprintf("CREATE INDEX ON %s USING hnsw (embedding %s)", quoted(place.Namespace), class))
	}
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return nil, err
		}
	}
	return &table{dimensions: dimensions}, nil
}

// Put implements Store.
func (p pgvector) Put(ctx context.Context, place Place, d Document) error {
	if strings.ContainsRune(d.Text, 0) {
		return refuse("PostgreSQL cannot store a text with a NUL character")
	}
	return p.connection.Postgres(ctx, database.ReadWrite, func(ctx context.Context, conn *pgx.Conn) error {
		found, err := describe(ctx, conn, place)
		if found == nil && err == nil {
			found, err = create(ctx, conn, place, len(d.Vector))
		}
		if err != nil {
			return err
		}
		if owner, known := strings.CutPrefix(found.comment, commentPrefix); known && owner != place.Index {
			return refuse("on pgvector a namespace is one table, and %s holds the index %q: give the index %q a namespace of its own", quoted(place.Namespace), owner, place.Index)
		}
		if err := found.fit(place, d.Vector); err != nil {
			return err
		}
		_, err = conn.Exec(ctx, "INSERT INTO "+quoted(place.Namespace)+` (id, parent_doc_id, embedding, doc, metadata)
			VALUES ($1::text, $1::text, $2::text::vector, $3, $4) ON CONFLICT (id) DO UPDATE
			SET parent_doc_id = excluded.parent_doc_id, embedding = excluded.embedding, doc = excluded.doc, metadata = excluded.metadata`,
			d.ID, literal(d.Vector), d.Text, string(jsonv.Encode(d.Metadata)))
		return err
	})
}

// Search implements Store.
func (p pgvector) Search(ctx context.Context, place Place, vector []float32, most int, visit func(Hit) error) error {
	return p.connection.Postgres(ctx, database.ReadOnly, func(ctx context.Context, conn *pgx.Conn) error {
		found, err := describe(ctx, conn, place)
		if found == nil {
			return err
		}
		if err := found.fit(place, vector); err != nil {
			return err
		}
		if _, err := conn.Exec(ctx, fmt.Sprintf("SET LOCAL hnsw.ef_search = %d", max(most, minCandidates))); err != nil {
			return err
		}
		rows, _ := conn.Query(ctx, fmt.Sprintf(`
			SELECT id::text, coalesce(parent_doc_id::text, ''), coalesce(doc, ''), coalesce(metadata::text, ''), embedding %s $1::text::vector AS distance
			FROM %s WHERE embedding IS NOT NULL ORDER BY distance LIMIT %d`,
			operators[cmp.Or(place.Metric, found.metric)].distance, quoted(place.Namespace), most), literal(vector)) // reading them reports its error
		var hit Hit
		var metadata string
		_, err = pgx.ForEachRow(rows, []any{&hit.ID, &hit.ParentID, &hit.Text, &metadata, &hit.Distance}, func() error {
			hit.Metadata = nil
			if math.IsNaN(hit.Distance) { // the cosine of a vector with no direction
				hit.Distance = 1
			}
			if value, err := jsonv.Decode([]byte(metadata)); err == nil && value != nil { // another program may have written the row
				hit.Metadata = jsonv.Encode(value)
			}
			return visit(hit)
		})
		return err
	})
}

// literal is a vector in pgvector's text form.
func literal(vector []float32) string {
	text := []byte{'['}
	for _, x := range vector {
		text = append(strconv.AppendFloat(text, float64(x), 'g', -1, 32), ',')
	}
	text[len(text)-1] = ']'
	return string(text)
}
