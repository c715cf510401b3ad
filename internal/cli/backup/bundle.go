package backup

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/attacca-engine/attacca/internal/access/namespace"
)

// A bundle is a ZIP file, with a backup of each namespace's store and a list of their settings. It is a storage format.
const listName = "namespaces.json"

func partName(record namespace.Record) string { return record.Name + ".backup" }

type bundleWriter struct {
	zip     *zip.Writer
	records []namespace.Record
}

func writeBundle(path string, fill func(*bundleWriter) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	bundle := &bundleWriter{zip: zip.NewWriter(file)}
	if err := fill(bundle); err != nil {
		return err
	}
	list, err := bundle.zip.Create(listName)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(list).Encode(bundle.records), bundle.zip.Close(), file.Close())
}

func (b *bundleWriter) add(record namespace.Record, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := b.zip.CreateHeader(&zip.FileHeader{Name: partName(record), Method: zip.Store})
	if err == nil {
		_, err = io.Copy(to, from)
	}
	b.records = append(b.records, record)
	return err
}

func isBundle(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [2]byte
	_, _ = io.ReadFull(file, magic[:]) // a shorter file is none
	return string(magic[:]) == "PK"
}

type bundleReader struct {
	*zip.ReadCloser
	records []namespace.Record
}

// openBundle keeps the namespaces that are named, and reads them through, so that damage is found before anything is restored.
func openBundle(path string, only []string) (b bundleReader, err error) {
	damaged := func(err error) error {
		return fmt.Errorf("%s is damaged, or is not an Attacca backup: %w; use another copy, or an earlier backup", path, err)
	}
	if b.ReadCloser, err = zip.OpenReader(path); err != nil {
		return b, damaged(err)
	}
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	list, err := fs.ReadFile(b, listName)
	if err == nil {
		b.records, err = namespace.InUseIn(list)
	}
	if err != nil {
		return b, damaged(err)
	}
	if b.records, err = namespace.Pick(b.records, only); err != nil {
		return b, err
	}
	for _, record := range b.records {
		if err := b.read(record, io.Discard); err != nil {
			return b, damaged(err)
		}
	}
	return b, nil
}

func (b bundleReader) read(record namespace.Record, to io.Writer) error {
	from, err := b.Open(partName(record))
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}

// extract lets use see one store's backup as a temporary file in a folder.
func (b bundleReader) extract(record namespace.Record, dir string, use func(path string) error) error {
	file, err := os.CreateTemp(dir, "attacca-restore-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(b.read(record, file), file.Close()); err != nil {
		return err
	}
	return use(file.Name())
}
