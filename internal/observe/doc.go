// Package observe holds the packages that report on runs and queues. They change nothing, and import no feature.
//
//   - explain says what each open task of a run waits for.
//   - stats sums up runs and queues from the store, so every node gives the same answer.
//   - telemetry turns what one node commits into metrics, spans and log lines.
package observe
