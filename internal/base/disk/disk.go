// Package disk makes files outlast a loss of power.
package disk

import (
	"errors"
	"os"
	"runtime"
)

// SyncFolder makes a new file's name durable. Windows has no such call.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
