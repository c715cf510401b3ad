package bucket

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// PartBytes is the least that S3 takes as a part, and what an upload holds in memory. An object has at most 10,000 parts.
	PartBytes = 5 << 20
	// smallBytes spares a small file the memory of a part.
	smallBytes    = 128 << 10
	deletesAtOnce = 16
)

// Folder is the store.Contents of one namespace. Each content is an object.
type Folder struct {
	bucket *Bucket
	prefix string
}

// Folder goes by what a restored namespace keeps, unlike the name of its store, and a later one of that name does not share.
func (b *Bucket) Folder(namespace *model.Namespace) Folder {
	if namespace.Name == model.DefaultNamespace {
		return Folder{b, b.prefix + namespace.Name + "/"}
	}
	return Folder{b, fmt.Sprintf("%s%s.%d/", b.prefix, namespace.Name, namespace.CreateTime)}
}

// WriteContent implements store.Contents.
func (f Folder) WriteContent(ctx context.Context, id string, from io.Reader) error {
	part := make([]byte, smallBytes)
	filled, err := store.Fill(from, part)
	if err == nil && filled == smallBytes {
		part = append(make([]byte, 0, PartBytes), part...)[:PartBytes]
		filled, err = store.Fill(from, part[smallBytes:])
		filled += smallBytes
	}
	switch {
	case err != nil:
		return err
	case filled == PartBytes:
		return f.writeParts(ctx, f.prefix+id, part, from)
	}
	_, err = f.bucket.call(ctx, request{method: http.MethodPut, key: f.prefix + id, body: part[:filled]}, nil)
	return err
}

type uploadedPart struct {
	PartNumber int
	ETag       string
}

// writeParts is given the first part, whose memory it uses for the others.
func (f Folder) writeParts(ctx context.Context, key string, part []byte, from io.Reader) error {
	var begun struct {
		ID string `xml:"UploadId"`
	}
	if _, err := f.bucket.call(ctx, request{method: http.MethodPost, key: key, query: url.Values{"uploads": {""}}}, &begun); err != nil {
		return err
	}
	var list struct {
		XMLName xml.Name       `xml:"http://s3.amazonaws.com/doc/2006-03-01/ CompleteMultipartUpload"`
		Parts   []uploadedPart `xml:"Part"`
	}
	for number, filled := 1, len(part); filled > 0; number++ {
		query := url.Values{"uploadId": {begun.ID}, "partNumber": {strconv.Itoa(number)}}
		header, err := f.bucket.call(ctx, request{method: http.MethodPut, key: key, query: query, body: part[:filled]}, nil)
		if err != nil {
			return err
		}
		list.Parts = append(list.Parts, uploadedPart{number, header.Get("ETag")})
		if filled, err = store.Fill(from, part); err != nil {
			return err
		}
	}
	body, err := xml.Marshal(list)
	if err == nil {
		_, err = f.bucket.call(ctx, request{method: http.MethodPost, key: key, query: url.Values{"uploadId": {begun.ID}}, body: body}, nil)
	}
	return err
}

// OpenContent implements store.Contents.
func (f Folder) OpenContent(ctx context.Context, id string, offset int64) (io.ReadCloser, error) {
	get := request{method: http.MethodGet, key: f.prefix + id}
	if offset > 0 {
		get.header = http.Header{"Range": {fmt.Sprintf("bytes=%d-", offset)}}
	}
	reply, err := f.bucket.send(ctx, get)
	switch {
	case refusedWith(err, "NoSuchKey"):
		return nil, store.ErrNoContent
	case err != nil:
		return nil, err
	case offset > 0 && reply.StatusCode != http.StatusPartialContent:
		return nil, errors.Join(f.bucket.unavailable(errors.New("it does not serve ranges")), reply.Body.Close())
	}
	return reply.Body, nil
}

// DeleteContent implements store.Contents.
func (f Folder) DeleteContent(ctx context.Context, id string) error {
	if err := f.abortUploads(ctx, f.prefix+id); err != nil {
		return err
	}
	return f.deleteObject(ctx, f.prefix+id)
}

func (f Folder) deleteObject(ctx context.Context, key string) error {
	_, err := f.bucket.call(ctx, request{method: http.MethodDelete, key: key}, nil)
	if refusedWith(err, "NoSuchKey") {
		return nil
	}
	return err
}

// abortUploads frees the parts of unfinished uploads, which no list of objects shows.
func (f Folder) abortUploads(ctx context.Context, prefix string) error {
	for {
		var page struct {
			IsTruncated bool
			Upload      []struct {
				Key string
				ID  string `xml:"UploadId"`
			}
		}
		if _, err := f.bucket.call(ctx, request{method: http.MethodGet, query: url.Values{"uploads": {""}, "prefix": {prefix}}}, &page); err != nil {
			return err
		}
		for _, upload := range page.Upload {
			_, err := f.bucket.call(ctx, request{method: http.MethodDelete, key: upload.Key, query: url.Values{"uploadId": {upload.ID}}}, nil)
			if err != nil && !refusedWith(err, "NoSuchUpload") {
				return err
			}
		}
		if !page.IsTruncated || page.Upload == nil {
			return nil
		}
	}
}

// Empty deletes all that the folder has. It may be repeated.
func (f Folder) Empty(ctx context.Context) error {
	if err := f.abortUploads(ctx, f.prefix); err != nil {
		return err
	}
	for query := (url.Values{"list-type": {"2"}, "prefix": {f.prefix}}); ; {
		var page struct {
			NextContinuationToken string
			Contents              []struct{ Key string }
		}
		if _, err := f.bucket.call(ctx, request{method: http.MethodGet, query: query}, &page); err != nil {
			return err
		}
		var deleting errgroup.Group
		deleting.SetLimit(deletesAtOnce)
		for _, object := range page.Contents {
			deleting.Go(func() error { return f.deleteObject(ctx, object.Key) })
		}
		if err := deleting.Wait(); err != nil || page.NextContinuationToken == "" {
			return err
		}
		query.Set("continuation-token", page.NextContinuationToken)
	}
}
