// Package workers holds the Go, Java and Python job libraries to the same behaviour. README.md says how.
package workers
