package sqlite

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
)

// A backup ends in a trailer, which SQLite passes over: this label, and the SHA-256 of all that comes before it.
// Its header says so too, so that one which has lost its end is not taken for a backup from before there were checksums.
const (
	trailerLabel = "\nattacca sha256\n"
	trailerBytes = len(trailerLabel) + sha256.Size

	markAsBackup = "PRAGMA application_id = 0x41746342"
	markAsStore  = "PRAGMA application_id = 0"
	backupMark   = "AtcB"
	markOffset   = 68
)

func trailerOf(pages io.Reader) ([]byte, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, pages)
	return hash.Sum([]byte(trailerLabel)), err
}

func appendChecksum(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	trailer, err := trailerOf(file)
	if err == nil {
		_, err = file.Write(trailer)
	}
	return errors.Join(err, file.Close())
}

// compareChecksum passes a file that never had one.
func compareChecksum(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	mark, stored, pages := make([]byte, len(backupMark)), make([]byte, trailerBytes), info.Size()-int64(trailerBytes)
	if _, err := file.ReadAt(mark, markOffset); err != nil {
		return errors.New("it is too short")
	}
	if _, err := file.ReadAt(stored, pages); err != nil {
		return err
	}
	if string(mark) != backupMark && !bytes.HasPrefix(stored, []byte(trailerLabel)) {
		return nil
	}
	computed, err := trailerOf(io.NewSectionReader(file, 0, pages))
	if err == nil && !bytes.Equal(computed, stored) {
		return errors.New("its checksum does not match")
	}
	return err
}
