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

	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// maxMediaBytes bounds the media of one request together.
const maxMediaBytes = 32 << 20

var (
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

// attach loads the messages' media. A text joins its message's own, which every protocol takes.
func (c *Call) attach(ctx context.Context, request task.Request, messages []message) error {
	room := maxMediaBytes
	for i := range messages {
		m := &messages[i]
		for n, entry := range m.media {
			a, err := c.load(ctx, request, strings.TrimSpace(entry), room)
			if room -= len(a.data); err == nil && room < 0 {
				err = errMediaSize
			}
			if err != nil {
				return fmt.Errorf("a message's media[%d] cannot be sent: %w", n, err)
			}
			if a.mimeType = typeOf(a.data, m.mimeType, a.mimeType); strings.HasPrefix(a.mimeType, "text/") || a.mimeType == "application/json" {
				m.text = strings.TrimSpace(m.text + "\n\n" + strings.ToValidUTF8(string(a.data), "\uFFFD"))
			} else {
				m.attachments = append(m.attachments, a)
			}
		}
	}
	return nil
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

func (c *Call) load(ctx context.Context, request task.Request, entry string, room int) (a attachment, err error) {
	if _, isHandle := model.FileID(entry); isHandle {
		return loadFile(ctx, request.Files, entry, room)
	}
	switch scheme := schemeOf.FindString(strings.ToLower(entry[:min(len(entry), 32)])); scheme {
	case "http:", "https:":
		reply, err := c.providers.Fetch(ctx, entry)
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
	return a, nil
}

func loadFile(ctx context.Context, files task.Files, handle string, room int) (attachment, error) {
	if files == nil {
		return attachment{}, errors.New("this server keeps no files")
	}
	content, file, err := files.Open(ctx, handle)
	if err != nil {
		return attachment{}, err
	}
	defer content.Close()
	if file.FileSize > int64(room) {
		return attachment{}, errMediaSize
	}
	data, err := io.ReadAll(content)
	return attachment{file.ContentType, data}, err
}
