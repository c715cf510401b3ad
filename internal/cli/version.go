package cli

import (
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/server"
)

type versionCommand struct{}

// Run keeps the version alone on standard output, for scripts.
func (versionCommand) Run(out *terminal.Output) error {
	out.Line("attacca %s", server.Version())
	out.Note("It writes storage format %04d, and migrates any earlier one.", sqlite.Format())
	out.Note("On PostgreSQL it serves beside nodes of format %04d or later; older ones must stop first.", store.OldestPeerFormat)
	out.Note("attacca migrate --dry-run says what it would do to your store.")
	return nil
}
