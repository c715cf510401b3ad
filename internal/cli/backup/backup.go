// Package backup copies namespaces between stores and files, for the commands backup, restore and migrate-store.
//
// The backup of one store is a SQLite file. A server with only the default namespace has just that, and any other a bundle of them.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/base/disk"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store/bucket"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/model"
)

// Job is one command's work on a store.
type Job struct {
	Store settings.Store
	// Only names the namespaces to copy. Without it all are.
	Only []string
	// Bucket, unless nil, has files that a backup takes along. LeaveInBucket makes it only name them.
	Bucket        *bucket.Bucket
	LeaveInBucket bool
	Out           *terminal.Output
}

func (j Job) objectsOf(ctx context.Context, record namespace.Record) sqlstore.Opener {
	if j.LeaveInBucket {
		return nil
	}
	return func(id string) (io.ReadCloser, error) {
		if j.Bucket == nil {
			return nil, errors.New("some files are in a bucket: give the server's --files-bucket to back them up too, or --leave-in-bucket")
		}
		return j.Bucket.Folder(&record.Namespace).OpenContent(ctx, id, 0)
	}
}

// step shows the progress of one namespace's copy.
func (j Job) step(doing string, record namespace.Record, work func(sqlstore.Progress) error) error {
	if record.Name != model.DefaultNamespace {
		doing += " " + record.Name
	}
	return j.Out.Progress(doing, func(progress func(done, total int64)) error { return work(progress) })
}

func (j Job) snapshot(ctx context.Context, use func(sqlstore.Instant) error) error {
	if j.Store.DB != "" {
		return postgres.Snapshot(ctx, j.Store.DB, use)
	}
	return sqlite.Snapshot(ctx, j.Store.Data, use)
}

func recordsIn(home sqlstore.Session) ([]namespace.Record, error) {
	body, err := sqlstore.EntryBody(home, namespace.ListEntry)
	if err != nil {
		return nil, err
	}
	return namespace.InUseIn(body)
}

// Write writes a backup, and returns the namespaces in it. If some cannot be read, it writes the rest and fails.
func (j Job) Write(ctx context.Context, file string) (records []namespace.Record, err error) {
	plain := false
	err = j.snapshot(ctx, func(stores sqlstore.Instant) error {
		if records, err = recordsIn(stores.Home()); err == nil {
			records, err = namespace.Pick(records, j.Only)
		}
		if plain = len(records) == 1 && records[0].Name == model.DefaultNamespace; plain || err != nil {
			return err
		}
		return j.writeBundle(ctx, stores, records, file)
	})
	if err == nil && plain {
		err = j.step("backing up", records[0], func(progress sqlstore.Progress) error {
			if j.Store.DB != "" {
				return postgres.Backup(ctx, j.Store.DB, file, j.objectsOf(ctx, records[0]), progress)
			}
			return sqlite.Backup(ctx, j.Store.Data, file, j.objectsOf(ctx, records[0]), progress)
		})
	}
	return records, err
}

func (j Job) writeBundle(ctx context.Context, stores sqlstore.Instant, records []namespace.Record, file string) error {
	var failures []error
	err := disk.WriteNew(file, func(draft string) error {
		scratch, err := os.MkdirTemp(filepath.Dir(draft), filepath.Base(draft)+".*")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		return writeBundle(draft, func(bundle *bundleWriter) error {
			for _, record := range records {
				part := filepath.Join(scratch, record.Name)
				failure := j.step("backing up", record, func(progress sqlstore.Progress) error {
					return stores.Backup(record.StoreName(), part, j.objectsOf(ctx, record), progress)
				})
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if _, err := os.Stat(part); err != nil { // a store with some damaged runs is written all the same
					failures = append(failures, fmt.Errorf("the namespace %s is left out: %w", record.Name, failure))
					continue
				} else if failure != nil {
					failures = append(failures, fmt.Errorf("the namespace %s: %w", record.Name, failure))
				}
				if err := errors.Join(bundle.add(record, part), os.Remove(part)); err != nil {
					return err
				}
			}
			if bundle.records == nil {
				return errors.Join(failures...)
			}
			return nil
		})
	})
	if err == nil && failures != nil {
		return fmt.Errorf("%s was written, but is not whole:\n%w", file, errors.Join(failures...))
	}
	return err
}
