package retention

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/disk"
)

// archive appends to one file for each day. No other process writes to its files, so nodes may share
// a folder, and a line that a crash cuts short stays the last of its file.
type archive struct {
	folder, writer string
	// nested is true of a subfolder, which is made with its first file. The archive's own folder is not: its disk may be missing.
	nested bool
}

func newArchive(folder, subfolder string) *archive {
	a := &archive{folder: filepath.Join(folder, subfolder), nested: subfolder != ""}
	a.changeFile()
	return a
}

func (a *archive) changeFile() { a.writer = strings.ToLower(rand.Text()[:10]) }

func prepareFolder(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(folder, ".probe-")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// add returns once all that write wrote is on disk. After an error it takes that back.
func (a *archive) add(now time.Time, write func(io.Writer) error) error {
	path := filepath.Join(a.folder, fmt.Sprintf("runs-%s-%s.jsonl", now.UTC().Format(time.DateOnly), a.writer))
	if a.nested && os.Mkdir(a.folder, 0o700) == nil {
		if err := disk.SyncFolder(filepath.Dir(a.folder)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 256<<10)
	if err = write(buffered); err == nil {
		err = errors.Join(buffered.Flush(), file.Sync())
	}
	if err == nil && size == 0 {
		err = disk.SyncFolder(a.folder)
	}
	if err != nil && file.Truncate(size) != nil {
		a.changeFile()
	}
	return err
}
