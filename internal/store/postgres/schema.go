package postgres

import (
	"hash/fnv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// schema holds the tables of one namespace.
//
// Namespaces share connections, so each statement names the schema of its tables. That takes no round trip, suits a pooler,
// and gives each namespace prepared statements of its own. The connections have no search path, so a table that was missed is an error.
type schema struct {
	name, quoted string
}

func schemaNamed(name string) schema { return schema{name, pgx.Identifier{name}.Sanitize()} }

var tableNames = func() map[string]bool {
	names := map[string]bool{"receipts": true, "nodes": true, "oldest_format": true, sqlstore.VersionTable: true, namespacesTable: true}
	for _, table := range sqlstore.Tables {
		names[table.Name] = true
	}
	return names
}()

// qualify puts the schema before each table that follows a keyword.
func (s schema) qualify(sql string) string {
	var out strings.Builder
	copied, previous := 0, ""
	for end := 0; end < len(sql); end++ {
		start := end
		for end < len(sql) && inWord(sql[end]) {
			end++
		}
		if start == end {
			continue
		}
		word := sql[start:end]
		if precedesTable(previous) && tableNames[word] {
			if copied == 0 {
				out.Grow(len(sql) + 2*len(s.quoted) + 2)
			}
			out.WriteString(sql[copied:start])
			out.WriteString(s.quoted)
			out.WriteByte('.')
			copied = start
		}
		previous = word
	}
	if copied == 0 {
		return sql
	}
	out.WriteString(sql[copied:])
	return out.String()
}

func inWord(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func precedesTable(word string) bool {
	switch word {
	case "FROM", "JOIN", "INTO", "UPDATE", "USING", "TABLE", "ANALYZE":
		return true
	}
	return false
}

// lockID numbers an advisory lock within the schema. Names that share a number only wait for each other.
func (s schema) lockID(name string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(s.quoted + name))
	return int64(hash.Sum64())
}
