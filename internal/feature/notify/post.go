package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

var errGone = errors.New("the receiver wants no more")

// postError is a failed post. Its text holds no credential, though its cause may.
type postError struct {
	text       string
	cause      error
	retryAfter time.Duration
}

func (e *postError) Error() string { return e.text }
func (e *postError) Unwrap() error { return e.cause }

func (n *Notifier) post(ctx context.Context, id string, d *delivery) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	destination, err := n.reveal(ctx, d)
	if err != nil {
		return err
	}
	request, err := n.newRequest(ctx, id, d, destination.Input)
	if err != nil {
		return err
	}
	response, err := n.senderOf(d).client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // whose own text has the URL, which may hold a token
		return &postError{text: destination.Redact(failure.Err.Error()), cause: failure.Err}
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	if response.StatusCode/100 == 2 {
		return nil
	}
	refused := &postError{text: fmt.Sprintf("the receiver answered %d: %.200s", response.StatusCode, outbound.RedactReply(reply, destination.Redact))}
	refused.retryAfter, _ = outbound.RetryAfter(response.Header, time.UnixMilli(n.host.Now()))
	if response.StatusCode == http.StatusGone {
		refused.cause = errGone
	}
	return refused
}

// reveal returns the url and the headers with the present values of their secrets. A missing one fails only the attempt.
func (n *Notifier) reveal(ctx context.Context, d *delivery) (revealed *render.Revealed, failure error) {
	destination := jsonv.NewObject("url", d.URL, "headers", render.TextMap(d.Headers))
	revealed = &render.Revealed{Input: destination}
	if len(d.Secrets) > 0 {
		view, err := n.host.Catalog.Fresh(ctx)
		if err != nil {
			return nil, err
		}
		revealed = render.Reveal(destination, d.Secrets, func(name string) (string, bool) {
			value, found, err := view.Secret(ctx, name)
			if err == nil && !found {
				err = fmt.Errorf("there is no secret %q", name)
			}
			failure = cmp.Or(failure, err)
			return strings.TrimRight(value, "\r\n"), found
		})
	}
	// A receiver may quote what it was sent, with or without its scheme.
	var parts []any
	for _, value := range d.Headers {
		if _, credential, found := strings.Cut(value, " "); found {
			parts = append(parts, credential)
		}
	}
	if target, err := url.Parse(jsonv.Text(revealed.Input, "url")); err == nil && strings.Contains(d.URL, "${") {
		parts = append(parts, target.RequestURI(), target.Path)
	}
	whole, _ := jsonv.AsObject(revealed.Input)
	whole.Set("parts", parts)
	revealed.Masked = []string{"headers", "parts"}
	return revealed, failure
}

func (n *Notifier) newRequest(ctx context.Context, id string, d *delivery, destination any) (*http.Request, error) {
	now := time.UnixMilli(n.host.Now())
	signature, err := n.senderOf(d).sign(ctx, id, now, d.Body)
	if err != nil {
		return nil, err
	}
	target := jsonv.Text(destination, "url")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(d.Body))
	if err != nil || !validate.IsWebURL(target) {
		return nil, errors.New("with its secrets filled in, the URL is not an http or https URL")
	}
	request.Header.Set("Content-Type", "application/json")
	for name, value := range d.Trace.Headers {
		request.Header.Set(name, value)
	}
	member, _ := jsonv.Member(destination, "headers")
	headers, _ := jsonv.AsObject(member)
	for name, value := range headers.All() {
		text, isText := jsonv.AsString(value)
		if jsonv.IsNull(value) {
			return nil, fmt.Errorf("the secret in the header %s has no such part", name)
		} else if !isText {
			text = string(jsonv.Encode(value))
		}
		request.Header.Set(name, text)
	}
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("Webhook-Signature", signature)
	return request, nil
}
