// Package formats keeps a SQLite file and a PostgreSQL dump of each storage format, with runs in flight,
// and tests that today's binary opens them all and finishes those runs.
package formats
