package llm

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/ai"
	"github.com/attacca-engine/attacca/model"
)

// maxMediaBytes bounds the media of one request together.
const maxMediaBytes = 32 << 20

// mediaMemory bounds those of all the process's requests, which hold them until their replies.
var mediaMemory = semaphore.NewWeighted(4 * maxMediaBytes)

var (
	errNoMemory  = errors.New("other requests hold the memory for media")
	errMediaSize = fmt.Errorf("the media of one request may be %d MB together", maxMediaBytes>>20)
	schemeOf     = regexp.MustCompile(`^[a-z][a-z0-9+.-]{0,30}:`)
)

type attachment struct {
	mimeType string
	data     []byte
}

func (a attachment) base64() string  { return base64.StdEncoding.EncodeToString(a.data) }
func (a attachment) dataURL() string { return "data:" + a.mimeType + ";base64," + a.base64() }
func (a attachment) isImage() bool   { return strings.HasPrefix(a.mimeType, "image/") }
func (a attachment) isPDF() bool     { return a.mimeType == "application/pdf" }

// loader loads the media of one request.
type loader struct {
	endpoint *ai.Endpoint
	files    task.Files
	memory   *semaphore.Weighted
	// held is its part of the memory, of which its media have used so much.
	held, used int64
}

// attach gives the messages their media. If memory runs out it starts again in its turn, since two that waited half-way would wait for each other.
func (l *loader) attach(ctx context.Context, messages []message) error {
	loaded, err := l.loadAll(ctx, slices.Clone(messages))
	if errors.Is(err, errNoMemory) {
		l.endpoint.Release()
		l.release()
		if err := l.memory.Acquire(ctx, maxMediaBytes); err != nil {
			return err
		}
		l.held = maxMediaBytes
		loaded, err = l.loadAll(ctx, slices.Clone(messages))
		l.memory.Release(l.held - l.used)
		l.held = l.used
	}
	copy(messages, loaded)
	return err
}

func (l *loader) release() {
	l.memory.Release(l.held)
	l.held, l.used = 0, 0
}

func (l *loader) use(bytes int64) error {
	more := max(l.used+bytes-l.held, 0)
	switch {
	case l.used+bytes > maxMediaBytes:
		return errMediaSize
	case more > 0 && !l.memory.TryAcquire(more):
		return errNoMemory
	}
	l.held, l.used = l.held+more, l.used+bytes
	return nil
}

// loadAll joins a text to its message's own, which every protocol takes.
func (l *loader) loadAll(ctx context.Context, messages []message) ([]message, error) {
	for i := range messages {
		m := &messages[i]
		for n, entry := range m.media {
			a, err := l.load(ctx, strings.TrimSpace(entry))
			if err != nil {
				return nil, fmt.Errorf("a message's media[%d] cannot be sent: %w", n, err)
			}
			if a.mimeType = typeOf(a.data, m.mimeType, a.mimeType); strings.HasPrefix(a.mimeType, "text/") || a.mimeType == "application/json" {
				m.text = strings.TrimSpace(m.text + "\n\n" + strings.ToValidUTF8(string(a.data), "\uFFFD"))
			} else {
				m.attachments = append(m.attachments, a)
			}
		}
	}
	return messages, nil
}

// typeOf trusts the signature of a common image or a PDF, since providers refuse a type that is wrong. Other data has the first stated type that says anything.
func typeOf(data []byte, stated ...string) (mimeType string) {
	detected := http.DetectContentType(data)
	if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}, detected) {
		return detected
	}
	for _, candidate := range append(stated, detected) {
		if mimeType, _, _ = mime.ParseMediaType(candidate); mimeType != "" && !strings.HasSuffix(mimeType, "/octet-stream") {
			break
		}
	}
	return mimeType
}

func (l *loader) load(ctx context.Context, entry string) (a attachment, err error) {
	if _, isHandle := model.FileID(entry); isHandle {
		return l.loadFile(ctx, entry)
	}
	switch scheme := schemeOf.FindString(strings.ToLower(entry[:min(len(entry), 32)])); scheme {
	case "http:", "https:":
		reply, err := l.endpoint.Fetch(ctx, entry)
		if err == nil {
			err = l.use(int64(len(reply.Body)))
		}
		return attachment{reply.ContentType, reply.Body}, err
	case "data:":
		header, data, _ := strings.Cut(entry[len(scheme):], ",")
		mimeType, encoded := strings.CutSuffix(header, ";base64")
		if !encoded {
			return a, errors.New("a data: URL must be in base64")
		}
		a.mimeType, entry = mimeType, data
	case "":
	default:
		return a, fmt.Errorf("%s locations are not supported: give an http or https URL, a file's handle, or base64", scheme)
	}
	if a.data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(entry, "=")); err != nil {
		return a, errors.New("it is no http or https URL, file's handle, or base64")
	}
	return a, l.use(int64(len(a.data)))
}

func (l *loader) loadFile(ctx context.Context, handle string) (attachment, error) {
	if l.files == nil {
		return attachment{}, errors.New("this server keeps no files")
	}
	content, file, err := l.files.Open(ctx, handle)
	if err != nil {
		return attachment{}, err
	}
	defer content.Close()
	if err := l.use(file.FileSize); err != nil {
		return attachment{}, err
	}
	data, err := io.ReadAll(content)
	return attachment{file.ContentType, data}, err
}
