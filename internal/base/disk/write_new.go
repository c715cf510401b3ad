package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// WriteNew has write fill a draft beside a file that does not exist, and renames the draft once it is on disk.
func WriteNew(file string, write func(draft string) error) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s already exists: remove it, or choose another name", file)
	}
	draft, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".*.partial")
	if err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	defer os.Remove(draft.Name())
	if err = write(draft.Name()); err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), file)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return SyncFolder(filepath.Dir(file))
}
