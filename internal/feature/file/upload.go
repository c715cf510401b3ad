package file

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	// lease is how long the bytes of an upload stay after its node has died. A live one renews it.
	lease      = time.Hour
	renewAfter = lease / 10
	// cleanupTime bounds the tidying after a failed upload. The lease sees to what that leaves.
	cleanupTime = 5 * time.Second
)

var errLapsed = fault.Unavailable("the upload stood still for too long, and was dropped")

// bound is the most that an upload may have, and the setting that says so.
type bound struct {
	bytes int64
	flag  string
}

func (s *Service) fileBound() bound { return bound{s.host.Limits.File, "--max-file"} }

func (b bound) check(size int64) error {
	if size > b.bytes {
		return fault.New(fault.ErrTooLarge, "the upload is larger than the limit of %s (%s)", limit.Size(b.bytes), b.flag)
	}
	return nil
}

func (s *Service) place(of state.EntryRef) (store.Contents, error) {
	switch {
	case of.Kind != store.ObjectEntry:
		return s.Store, nil
	case s.Bucket == nil:
		return nil, fault.Unavailable("the file is in a bucket, and this node has no --files-bucket")
	}
	return s.Bucket, nil
}

// upload is a content on its way in. It is the reader that its place is given.
type upload struct {
	content
	row     contentRow
	service *Service
	from    io.Reader
	most    bound
	hash    hash.Hash
	renewAt int64
}

func (u *upload) Read(p []byte) (int, error) {
	n, err := u.from.Read(p)
	u.hash.Write(p[:n])
	u.Size += int64(n)
	if err := u.most.check(u.Size); err != nil {
		return 0, err
	}
	if u.service.host.Now() >= u.renewAt {
		if err := u.renew(); err != nil {
			return 0, err
		}
	}
	return n, err
}

func (u *upload) renew() error {
	err := u.service.host.CommitEntries(u.row.lease(u.service.after(lease)))
	if errors.Is(err, store.ErrEntry) {
		return errLapsed
	}
	u.row.Entry.Version++
	u.renewAt = u.service.after(renewAfter)
	return err
}

// checkLease fails if the bytes have been given up, or their namespace deleted.
func (u *upload) checkLease(ctx context.Context) error {
	stored, err := u.service.host.Store.Entry(ctx, u.ref())
	if err == nil && stored.Version != u.row.Entry.Version {
		return errLapsed
	}
	return err
}

// receive stores a content, and has attach commit it with its file. The checksum, unless nil, is the SHA-256 that it must have.
func (s *Service) receive(ctx context.Context, from io.Reader, most bound, checksum []byte, attach func(*upload) error) (err error) {
	u := &upload{content: content{ID: s.newID().String(), InBucket: s.Bucket != nil}, service: s, from: from, most: most, hash: sha256.New()}
	u.row.Entry = state.Entry{EntryRef: u.ref(), Time: s.host.Now()}
	defer func() { s.Transferred("upload", u.Size, err) }()
	if err := u.renew(); err != nil {
		return err
	}
	place, _ := s.place(u.ref()) // it was just chosen
	err = place.WriteContent(ctx, u.ID, u)
	sum := u.hash.Sum(nil)
	if u.SHA256 = hex.EncodeToString(sum); err == nil && checksum != nil && !bytes.Equal(checksum, sum) {
		err = fault.Invalid("the content does not match its Content-Digest: what arrived has the SHA-256 %s", u.SHA256)
	}
	if err == nil {
		err = u.checkLease(ctx)
	}
	attaching := err == nil
	if attaching {
		err = attach(u)
	}
	if err != nil {
		s.abandon(ctx, u, place, attaching)
	}
	if errors.Is(err, store.ErrEntry) {
		return errLapsed
	}
	return err
}

// abandon gives up the bytes of a failed upload. A commit that failed may have been stored all the same, so it looks first.
func (s *Service) abandon(ctx context.Context, u *upload, place store.Contents, mayBeKept bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	err := s.contents.Edit(ctx, u.ref(), func(c *contentRow) error {
		if c.Kept {
			return nil
		}
		return s.host.CommitEntries(c.discard(s.host.Now()))
	})
	if err != nil && !mayBeKept { // the namespace may be gone, and with it the entry
		_ = place.DeleteContent(ctx, u.ID)
	}
}

// sweep deletes a content that has fallen due.
func (s *Service) sweep(ctx context.Context, c *contentRow) error {
	switch now := s.host.Now(); {
	case c.Kept || c.Leased > now:
		return nil // it has been rewritten since
	case c.Leased != 0:
		return s.host.CommitEntries(c.discard(now)) // first, so that an upload which is still alive cannot keep it
	}
	if err := s.deleteContent(ctx, c.Entry.EntryRef); err != nil {
		return err
	}
	return s.host.CommitEntries(c.Deletion())
}

func (s *Service) deleteContent(ctx context.Context, ref state.EntryRef) error {
	place, err := s.place(ref)
	if err != nil {
		return err
	}
	unlock, _ := s.deleting.Lock(ctx, s.host, strconv.FormatUint(s.host.Uint64()%deletesAtOnce, 10))
	defer unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return place.DeleteContent(ctx, ref.ID)
}
