package webhook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/textproto"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/signature"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Delivery is a request to a webhook's address.
type Delivery struct {
	Header http.Header
	Query  string
	// Body is not called unless the headers pass.
	Body func() ([]byte, error)
}

// Deliver verifies a delivery and stores it, unless that was done before. It returns what a provider's challenge asks for.
// Until a delivery is verified, it costs only a look at the catalog.
func (s *Service) Deliver(ctx context.Context, id string, delivery Delivery) (answer string, err error) {
	view, err := s.host.Catalog.Fresh(ctx)
	if err != nil {
		return "", err
	}
	webhooks, err := view.Webhooks(ctx)
	if err != nil {
		return "", err
	}
	w := webhooks.ByID[id]
	if w == nil {
		return "", route.ErrNoAddress
	}
	var reply *model.PublishReply
	defer func() { s.count(w, reply, err) }()
	body, err := s.verify(ctx, view, w, delivery)
	if err != nil {
		return "", err
	}
	payload, err := s.readPayload(w, delivery, body)
	if err != nil {
		return "", err
	}
	if w.Verifier == model.VerifierSlack && jsonv.Text(payload, "type") == "url_verification" {
		return jsonv.Text(payload, "challenge"), nil
	}
	request := &model.PublishRequest{Event: w.Event(), Payload: expr.Disarm(jsonv.Encode(payload), expr.AnySecret)}
	if request.ID, err = messageID(w, delivery.Header, payload); err != nil {
		return "", err
	}
	if err = s.screen(ctx, request); err == nil {
		reply, err = s.events.Publish(ctx, request)
	}
	return "", err
}

func (s *Service) verify(ctx context.Context, view *catalog.View, hidden *model.Webhook, delivery Delivery) ([]byte, error) {
	w, err := view.RevealWebhook(ctx, hidden)
	if err != nil {
		return nil, err
	}
	claim, refusal := signature.Read(w, textproto.MIMEHeader(delivery.Header), s.host.Now()/1000)
	var body []byte
	if refusal == nil {
		if body, err = delivery.Body(); err != nil {
			return nil, err
		}
		refusal = claim.Check(body)
	}
	if refusal != nil {
		return nil, fault.New(fault.ErrUnverified, "%w", refusal)
	}
	return body, nil
}

// messageID returns "" if the webhook asks for none.
func messageID(w *model.Webhook, header http.Header, payload *jsonv.Object) (string, error) {
	name, source := w.IDHeader, w.IDPath
	if name == "" && source == "" {
		switch w.Verifier {
		case model.VerifierStandard:
			name = signature.StandardID
		case model.VerifierStripe:
			source = "$.id"
		default:
			return "", nil
		}
	}
	if name != "" {
		if id := header.Get(name); id != "" {
			return id, nil
		}
		return "", fault.Invalid("the delivery has no id in the header %s", name)
	}
	path, err := expr.ParsePath(source)
	if err != nil {
		return "", err
	}
	if id, _ := kind.MatchText(path.Read(payload)); id != "" {
		return id, nil
	}
	return "", fault.Invalid("the delivery has no id at %s", source)
}

// screen holds a sender to what an operator may send. A workflow could run the tasks in a payload, with its secrets.
func (s *Service) screen(ctx context.Context, request *model.PublishRequest) error {
	handled, err := s.events.AsHandled(ctx, request.Event, request.Payload)
	if err != nil {
		return err
	}
	var brings string
	if s.options.AdminOnlyIn != nil {
		brings = s.options.AdminOnlyIn(handled)
	}
	if !bytes.Equal(handled, expr.Disarm(handled, expr.AnySecret)) {
		brings = cmp.Or(brings, "an expression of a secret")
	}
	if brings != "" {
		return fault.Forbidden("the delivery brings %s, which only an admin may send", brings)
	}
	return nil
}

func (s *Service) count(w *model.Webhook, reply *model.PublishReply, err error) {
	if s.options.Delivered == nil {
		return
	}
	result := "accepted"
	switch {
	case errors.Is(err, fault.ErrUnverified):
		result = "unverified"
	case fault.IsRefusal(err):
		result = "invalid"
	case err != nil:
		result = "failed"
	case reply != nil && reply.Duplicate:
		result = "duplicate"
	}
	s.options.Delivered(w.Name, result)
}
