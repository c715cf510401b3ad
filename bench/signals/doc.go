// Package signals measures signals and rollouts on the real server. It holds only benchmarks; docs/internals/performance.md
// gives their commands. Each also runs on PostgreSQL if ATTACCA_TEST_POSTGRES names a server.
package signals
