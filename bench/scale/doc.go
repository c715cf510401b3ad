// Package scale measures how the real server holds up as its store, its runs and its uptime grow. It holds only
// benchmarks, which need Linux; bench/README.md gives their commands.
package scale
