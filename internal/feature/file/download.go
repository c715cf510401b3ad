package file

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
)

// download reads a content. Read from start to end, it fails in place of the last bytes if they are not what was stored.
type download struct {
	*content
	ctx     context.Context
	service *Service
	place   store.Contents

	// from began at opened and stands at offset, and the reader wants to go on at wanted.
	from                   io.ReadCloser
	opened, offset, wanted int64
	// hash is nil once bytes have been skipped.
	hash hash.Hash
	sent int64
	err  error
}

// open fails now if the content cannot be read, while an error can still be the reply.
func (s *Service) open(ctx context.Context, c *content) (*download, error) {
	place, err := s.place(c.ref())
	if err != nil {
		return nil, err
	}
	d := &download{content: c, ctx: ctx, service: s, place: place, hash: sha256.New()}
	if d.from, err = place.OpenContent(ctx, c.ID, 0); err != nil {
		s.Transferred("download", 0, err)
		return nil, err
	}
	return d, nil
}

func (d *download) Seek(offset int64, whence int) (int64, error) {
	d.wanted = offset + [...]int64{io.SeekStart: 0, io.SeekCurrent: d.wanted, io.SeekEnd: d.Size}[whence]
	return d.wanted, nil
}

func (d *download) Read(p []byte) (n int, err error) {
	if d.err == nil && d.wanted >= d.Size {
		return 0, io.EOF
	}
	if d.err == nil {
		n, d.err = d.read(p[:min(int64(len(p)), d.Size-d.wanted)])
	}
	d.sent += int64(n)
	return n, d.err
}

func (d *download) reopen() error {
	from, err := d.place.OpenContent(d.ctx, d.ID, d.wanted)
	if err != nil {
		return err
	}
	_ = d.from.Close() // it was only read
	d.from, d.opened, d.offset = from, d.wanted, d.wanted
	return nil
}

func (d *download) read(p []byte) (int, error) {
	if d.wanted != d.offset {
		d.hash = nil
		if err := d.reopen(); err != nil {
			return 0, err
		}
	}
	n, err := d.from.Read(p)
	d.offset += int64(n)
	d.wanted = d.offset
	if d.hash != nil {
		d.hash.Write(p[:n])
	}
	switch {
	case d.offset == d.Size && d.hash != nil && hex.EncodeToString(d.hash.Sum(nil)) != d.SHA256:
		return 0, fmt.Errorf("the file's content %s is damaged: its checksum does not match", d.ID)
	case d.offset == d.Size:
		return n, nil
	case errors.Is(err, io.EOF):
		return 0, fmt.Errorf("the file's content %s is damaged: it has %d of %d bytes", d.ID, d.offset, d.Size)
	case err != nil && d.offset > d.opened: // S3 closes a connection that a slow reader leaves idle
		return n, d.reopen()
	}
	return n, err
}

func (d *download) Close() error {
	d.service.Transferred("download", d.sent, d.err)
	return d.from.Close()
}

// scriptDestinations are the values of Sec-Fetch-Dest with which a page would run a file as its own code.
var scriptDestinations = []string{"script", "style", "worker", "sharedworker", "serviceworker", "audioworklet", "paintworklet", "xslt"}

// serve sends a file, or a range of it. Anyone may have written it, so a browser must only ever save it.
func (s *Service) serve(r *route.Request, file *row) error {
	if err := file.checkUploaded(); err != nil {
		return err
	}
	memory := s.StoreMemory
	if file.Content.InBucket {
		memory = 0
	}
	stream, err := r.Stream(streamMemory + memory)
	if err != nil {
		return err
	}
	content, err := s.open(r.Ctx, file.Content)
	if err != nil {
		return err
	}
	defer content.Close()
	request, header := r.HTTP(), stream.Header()
	header.Set("Content-Type", cmp.Or(file.Type, anyBytes))
	if slices.Contains(scriptDestinations, request.Header.Get("Sec-Fetch-Dest")) {
		header.Set("Content-Type", anyBytes)
	}
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": cmp.Or(file.Name, file.Entry.ID)}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("ETag", `"`+file.Content.SHA256+`"`)
	r.NoStore()
	if strings.Contains(request.Header.Get("Range"), ",") {
		request.Header.Del("Range") // each of many ranges would cost a read of its own
	}
	http.ServeContent(stream, request, "", time.Time{}, content)
	return content.err
}
