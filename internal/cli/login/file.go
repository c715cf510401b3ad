package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// File is where the sign-in to one server is kept.
type File string

// FileOf returns the file of the server at an address.
func FileOf(address string) (File, error) {
	server, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	folder, err := os.UserConfigDir()
	name := url.QueryEscape(server.Scheme + "://" + strings.ToLower(server.Host) + server.Path)
	return File(filepath.Join(folder, "attacca", "logins", name+".json")), err
}

// Read returns nil if nobody is signed in.
func (f File) Read() (*Login, error) {
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	l := new(Login)
	if err == nil {
		err = json.Unmarshal(text, l)
	}
	if err != nil {
		return nil, fmt.Errorf("the sign-in in %s cannot be read, so run attacca login: %w", f, err)
	}
	return l, nil
}

// Save replaces the sign-in.
func (f File) Save(ctx context.Context, l *Login) error {
	return f.locked(ctx, func() error { return f.write(l) })
}

// Remove forgets the sign-in, and returns what it was, or nil.
func (f File) Remove(ctx context.Context) (was *Login, err error) {
	err = f.locked(ctx, func() error {
		was, _ = f.Read() // a damaged one is removed all the same
		return os.RemoveAll(string(f))
	})
	return was, err
}

// write never shows a reader half a file.
func (f File) write(l *Login) error {
	text, err := json.Marshal(l)
	if err == nil {
		err = os.WriteFile(string(f)+".new", text, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(string(f)+".new", string(f))
}

// locked keeps commands from renewing at once: a provider may take a refresh token that is used twice for stolen.
func (f File) locked(ctx context.Context, act func() error) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	lock := flock.New(string(f) + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return act()
}

// Exists reports whether anyone is signed in.
func (f File) Exists() bool {
	_, err := os.Stat(string(f))
	return err == nil
}
