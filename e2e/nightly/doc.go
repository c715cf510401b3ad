// Package nightly tests the Go SDK's batch job on real processes: through crashes, and against the ideal time.
package nightly
