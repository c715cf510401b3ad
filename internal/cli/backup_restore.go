package cli

import (
	"context"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/cli/backup"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store/bucket"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

// someNamespaces has no variable, so that one that was set for other commands cannot narrow a backup unnoticed.
type someNamespaces struct {
	Namespace []string `placeholder:"NAME" nonempty:"" help:"Only these namespaces. By default, all."`
}

// listNamespaces says nothing to one who has only the default namespace.
func (s someNamespaces) listNamespaces(out *terminal.Output, records []namespace.Record) {
	if len(records) > 1 || s.Namespace != nil || records[0].Name != model.DefaultNamespace {
		out.Line("Namespaces: %s.", strings.Join(namespace.Names(records), ", "))
	}
}

type backupCommand struct {
	To string `arg:"" name:"file" predictor:"file" help:"The file to write."`
	oneStore
	someNamespaces
	settings.Files
	LeaveInBucket bool `help:"Only name the files that are in a bucket, and do not copy them."`
}

func (c *backupCommand) Run(ctx context.Context, out *terminal.Output) error {
	files, err := bucket.New(bucket.Settings(c.Files))
	if err != nil {
		return err
	}
	records, err := backup.Job{Store: c.Store, Only: c.Namespace, Bucket: files, LeaveInBucket: c.LeaveInBucket, Out: out}.Write(ctx, c.To)
	if err != nil {
		return err
	}
	out.Line("Backed up %s to %s.", describe(c.Store), c.To)
	c.listNamespaces(out, records)
	key := "the server's --secret-key"
	if path := generatedKey(c.Data); path != "" && c.DB == "" {
		key = path
	}
	out.Line("The key to stored secrets is not in the backup: keep %s too.", key)
	return nil
}

type restoreCommand struct {
	From string `arg:"" name:"file" predictor:"file" help:"A file that backup wrote."`
	oneStore
	someNamespaces
}

func (c *restoreCommand) Run(ctx context.Context, out *terminal.Output) error {
	records, err := backup.Job{Store: c.Store, Only: c.Namespace, Out: out}.Restore(ctx, c.From)
	if err != nil {
		return err
	}
	out.Line("Restored %s to %s.", c.From, describe(c.Store))
	c.listNamespaces(out, records)
	if c.DB != "" {
		out.Line("The key to stored secrets is not in a backup: start the server with the same --secret-key as before.")
	} else {
		out.Line("The key to stored secrets is not in a backup: before starting the server, copy the old %s into %s, or give the same --secret-key.", sqlite.KeyName, c.Data)
	}
	return nil
}
