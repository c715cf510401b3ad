package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/attacca-engine/attacca/model"
)

// ErrDamaged is a file whose checksum shows that it has changed on its way.
var ErrDamaged = errors.New("the file was damaged in transit")

// WriteFile stores all of content as a file of a run, and returns once that is durable. Pass on its Handle.
// It takes as long as ctx allows, and is tried again only while nothing has been read from content.
func (c *Client) WriteFile(ctx context.Context, file model.FileRequest, content io.Reader) (*model.File, error) {
	query := url.Values{"fileName": {file.FileName}, "taskId": {file.TaskID}}
	upload, stored := call{method: http.MethodPost, path: path("files", file.WorkflowID), query: query}, new(model.File)
	err := c.persist(ctx, upload, func() error {
		body := &uploadBody{content: content, hash: sha256.New()}
		header := http.Header{"Content-Type": {cmp.Or(file.ContentType, "application/octet-stream")}, "Expect": {"100-continue"}}
		response, err := c.stream(ctx, upload, header, body)
		untouched := body.state.Swap(bodyClosed) == bodyFresh
		if failure := body.failure.Load(); failure != nil {
			return finalError{*failure}
		} else if err != nil && untouched {
			return err
		} else if err != nil {
			return finalError{err}
		}
		defer response.Body.Close()
		if err := json.NewDecoder(response.Body).Decode(stored); err != nil {
			return finalError{unanswered(ctx, err)}
		}
		return checkSum(body.hash, stored.ContentHash)
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

// OpenFile reads a file that belongs to a run, to an ancestor or descendant of it, or to a run that it has awaited. The caller closes the reader,
// which ends with [ErrDamaged] in place of io.EOF if the content is not what was stored.
func (c *Client) OpenFile(ctx context.Context, runID, handle string) (io.ReadCloser, error) {
	id, err := fileID(handle)
	if err != nil {
		return nil, err
	}
	download := call{method: http.MethodGet, path: path("files", runID, id, "content")}
	var body *downloadBody
	err = c.persist(ctx, download, func() error {
		response, err := c.stream(ctx, download, http.Header{"Accept-Encoding": {"identity"}}, nil) //nolint:bodyclose // the caller does
		if err == nil {
			body = &downloadBody{ReadCloser: response.Body, ctx: ctx, hash: sha256.New(), want: strings.Trim(response.Header.Get("ETag"), `W/"`)}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return body, nil
}

// File describes a file that a run may read.
func (c *Client) File(ctx context.Context, runID, handle string) (*model.File, error) {
	id, err := fileID(handle)
	if err != nil {
		return nil, err
	}
	return get[*model.File](ctx, c, nil, "files", runID, id)
}

// Files lists a run's own files, oldest first.
func (c *Client) Files(ctx context.Context, runID string, page Page) (model.SearchResult[model.File], error) {
	return get[model.SearchResult[model.File]](ctx, c, page.query(), "files", runID)
}

func fileID(handle string) (string, error) {
	id, isHandle := model.FileID(handle)
	if !isHandle {
		return "", invalid("%.100q is not a file's handle, which begins with %s", handle, model.FileHandlePrefix)
	}
	return id, nil
}

// stream makes one request with no time limit, and returns a successful reply unread.
func (c *Client) stream(ctx context.Context, call call, header http.Header, body io.Reader) (*http.Response, error) {
	address, _, err := call.encode(c.api)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, call.method, address, body)
	if err != nil {
		return nil, err
	}
	request.Header = header
	c.identify(request)
	patient := *c.http
	patient.Timeout = 0
	response, err := patient.Do(request)
	if err != nil {
		return nil, unanswered(ctx, err)
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, largeBodyBytes)) // the status says enough
	return nil, refusal(response, reply)
}

func checkSum(got hash.Hash, want string) error {
	if sum := hex.EncodeToString(got.Sum(nil)); sum != want {
		return fmt.Errorf("%w: its SHA-256 is %s here, and %.100q on the server", ErrDamaged, sum, want)
	}
	return nil
}

const (
	bodyFresh int32 = iota
	bodyBegun
	bodyClosed
)

// uploadBody is one try's view of a content. The transport may go on reading it after the try has failed, so it can be closed.
type uploadBody struct {
	content io.Reader
	hash    hash.Hash
	state   atomic.Int32
	// failure is the content's own, and no outage.
	failure atomic.Pointer[error]
}

func (b *uploadBody) Read(p []byte) (int, error) {
	b.state.CompareAndSwap(bodyFresh, bodyBegun)
	if b.state.Load() == bodyClosed {
		return 0, io.ErrClosedPipe
	}
	n, err := b.content.Read(p)
	b.hash.Write(p[:n])
	if err != nil && err != io.EOF { //nolint:errorlint // a reader never wraps it
		b.failure.Store(&err)
	}
	return n, err
}

type downloadBody struct {
	io.ReadCloser
	ctx  context.Context
	hash hash.Hash
	want string
}

func (b *downloadBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.hash.Write(p[:n])
	switch {
	case err == io.EOF: //nolint:errorlint // a reader never wraps it
		return n, cmp.Or(checkSum(b.hash, b.want), io.EOF)
	case err != nil:
		return n, fmt.Errorf("read the file: %w", unanswered(b.ctx, err))
	}
	return n, nil
}
