// Package signature checks that a delivery to a webhook comes from someone who has its secret.
package signature

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// toleranceSeconds is how far a signed time may be from now, either way.
const toleranceSeconds = 5 * 60

// Claim is what a delivery's headers say of its body.
type Claim struct {
	// signed goes before the body. Any of the keys may have made any of the signatures.
	signed     string
	keys       [][]byte
	signatures [][]byte
	unsigned   bool
}

// Read checks all that the headers alone can show, so that a stranger's body need not be read.
// The webhook has its credentials spelled out, and now is in epoch seconds.
func Read(w *model.Webhook, header textproto.MIMEHeader, now int64) (Claim, error) {
	wrong := w.Verifier == model.VerifierHeaders && len(w.Headers) == 0
	for name, value := range w.Headers {
		// Hashing first keeps the time from telling a value's length.
		got, want := sha256.Sum256([]byte(header.Get(name))), sha256.Sum256([]byte(value))
		wrong = !hmac.Equal(got[:], want[:]) || wrong
	}
	if wrong {
		return Claim{}, errors.New("a header that the webhook asks for is missing or wrong")
	}
	switch w.Verifier {
	case model.VerifierHeaders:
		return Claim{unsigned: true}, nil
	case model.VerifierHMAC:
		return readHMAC(w, header)
	case model.VerifierStripe:
		return readStripe(w.SecretValue, header, now)
	case model.VerifierSlack:
		return readSlack(w.SecretValue, header, now)
	case model.VerifierStandard:
		return readStandard(w.SecretValue, header, now)
	}
	return Claim{}, fmt.Errorf("this node does not know the verifier %s", w.Verifier)
}

// Check refuses a body that the claim is not about.
func (c Claim) Check(body []byte) error {
	if c.unsigned {
		return nil
	}
	for _, key := range c.keys {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(c.signed))
		mac.Write(body)
		want := mac.Sum(nil)
		if len(key) > 0 && slices.ContainsFunc(c.signatures, func(got []byte) bool { return hmac.Equal(got, want) }) {
			return nil
		}
	}
	return errors.New("the signature does not match the body and the webhook's secret")
}

func readHMAC(w *model.Webhook, header textproto.MIMEHeader) (Claim, error) {
	c := Claim{keys: [][]byte{[]byte(w.SecretValue), fromBase64(w.SecretValue)}}
	text := strings.TrimPrefix(header.Get(w.HeaderKey), "sha256=")
	c.add(fromHex(text))
	c.add(fromBase64(text))
	return c, c.needSignature(w.HeaderKey)
}

// readStripe takes several signatures, as Stripe sends while a secret is being rolled.
func readStripe(secret string, header textproto.MIMEHeader, now int64) (Claim, error) {
	const name = "Stripe-Signature"
	c, stamp := Claim{keys: [][]byte{[]byte(secret)}}, ""
	for item := range strings.SplitSeq(header.Get(name), ",") {
		switch key, value, _ := strings.Cut(strings.TrimSpace(item), "="); key {
		case "t":
			stamp = value
		case "v1":
			c.add(fromHex(value))
		}
	}
	c.signed = stamp + "."
	return c, c.needFresh(name, stamp, now)
}

func readSlack(secret string, header textproto.MIMEHeader, now int64) (Claim, error) {
	const name = "X-Slack-Signature"
	stamp := header.Get("X-Slack-Request-Timestamp")
	c := Claim{keys: [][]byte{[]byte(secret)}, signed: "v0:" + stamp + ":"}
	if text, ok := strings.CutPrefix(header.Get(name), "v0="); ok {
		c.add(fromHex(text))
	}
	return c, c.needFresh(name, stamp, now)
}

// StandardID is the header with a delivery's id under Standard Webhooks.
const StandardID = "webhook-id"

func readStandard(secret string, header textproto.MIMEHeader, now int64) (Claim, error) {
	const name = "webhook-signature"
	stamp := header.Get("webhook-timestamp")
	c := Claim{keys: [][]byte{StandardKey(secret)}, signed: header.Get(StandardID) + "." + stamp + "."}
	for item := range strings.FieldsSeq(header.Get(name)) {
		if text, ok := strings.CutPrefix(item, "v1,"); ok {
			c.add(fromBase64(text))
		}
	}
	return c, c.needFresh(name, stamp, now)
}

// StandardKey returns the key in a secret of Standard Webhooks, or nil if it is not one.
func StandardKey(secret string) []byte { return fromBase64(strings.TrimPrefix(secret, "whsec_")) }

func (c *Claim) add(signature []byte) {
	if len(signature) == sha256.Size {
		c.signatures = append(c.signatures, signature)
	}
}

func (c *Claim) needSignature(header string) error {
	if c.signatures == nil {
		return fmt.Errorf("the header %s has no HMAC-SHA256 signature", header)
	}
	return nil
}

func (c *Claim) needFresh(header, stamp string, now int64) error {
	if err := c.needSignature(header); err != nil {
		return err
	}
	if at, err := strconv.ParseInt(stamp, 10, 64); err != nil || at < now-toleranceSeconds || at > now+toleranceSeconds {
		return errors.New("the signature's timestamp is missing, or more than five minutes from the server's time")
	}
	return nil
}

func fromHex(text string) []byte {
	data, err := hex.DecodeString(text)
	if err != nil {
		return nil
	}
	return data
}

func fromBase64(text string) []byte {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil || len(data) == 0 {
		return nil
	}
	return data
}
