// Package faults breaks real servers under an audited load: it kills and freezes nodes, crashes PostgreSQL,
// cuts connections during COMMIT and fills the disk. It also moves live data with backup, restore and migrate-store.
package faults
