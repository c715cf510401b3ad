package store

import "time"

// A format is named by the number of its last migration, and a release by the format that it writes.
const (
	// FirstListedFormat is the first whose nodes list themselves in the database. Earlier ones must stop for an upgrade.
	FirstListedFormat = 6
	// OldestPeerFormat is the last release's, or the first listed. Later migrations only add, so its nodes may serve beside this release's.
	OldestPeerFormat = 6
)

// Node is a process that has a shared store open.
type Node struct {
	Host   string
	Format int64
	// Seen is how long ago it last said so.
	Seen time.Duration
}

// Upgrade is what this release would do to a set of stores.
type Upgrade struct {
	Stores []Outdated
	Nodes  []Node
	// Obstacle says why it cannot begin now, or is nil.
	Obstacle error
}

// Outdated is a store that lacks migrations.
type Outdated struct {
	// Name is the store's in its Set.
	Name       string
	Format     int64
	Migrations []string
}
