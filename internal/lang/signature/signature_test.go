package signature_test

import (
	"cmp"
	"net/textproto"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/signature"
	"github.com/attacca-engine/attacca/model"
)

// The signatures of this body were made at signedAt by the providers' own Python packages: stripe 17.2.0, slack_sdk 3.53.0 and standardwebhooks 1.4.2.
const (
	body           = `{"id": "evt_1", "note": "café"}`
	signedAt       = 1800000000
	byStripe       = "v1=757008503772fef11833a4a9bd27d334a78f910b6b0881c2d79d1046dfb6a411"
	bySlack        = "v0=51cba685afc91b5d40be3d050b3b7c77714e68e8b8efb054be7e0e41cd7a8e11"
	byStandard     = "v1,dF65zncaTvj0J15kjwiKEVZhkhK50DR4GwDtr0Yzv9U="
	standardSecret = "whsec_bWFkZS11cCBrZXkgb2YgMjQgYnl0ZXMh"
)

// This is the example in GitHub's guide to validating deliveries.
const (
	gitHubSecret, gitHubBody = "It's a Secret to Everybody", "Hello, World!"
	byGitHub                 = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
)

type sample struct {
	verifier     model.Verifier
	secret, body string
	headers      []string
	timed        bool
}

var samples = map[string]sample{
	"GitHub":                    {model.VerifierHMAC, gitHubSecret, gitHubBody, []string{"X-Sig: sha256=" + byGitHub}, false},
	"bare hex, in capitals":     {model.VerifierHMAC, gitHubSecret, gitHubBody, []string{"X-Sig: " + strings.ToUpper(byGitHub)}, false},
	"key and digest in base64":  {model.VerifierHMAC, "SXQncyBhIFNlY3JldCB0byBFdmVyeWJvZHk=", gitHubBody, []string{"X-Sig: dXEH6g6yUJ/CESIczphLijdXC211hsIsRvQ3nIsEPhc="}, false},
	"Stripe":                    {model.VerifierStripe, "whsec_madeup", body, []string{"Stripe-Signature: t=1800000000," + byStripe}, true},
	"Stripe, rolling a secret":  {model.VerifierStripe, "whsec_madeup", body, []string{"Stripe-Signature: t=1800000000,v1=" + byGitHub + "," + byStripe + ",v0=00"}, true},
	"Slack":                     {model.VerifierSlack, "madeup", body, []string{"X-Slack-Request-Timestamp: 1800000000", "X-Slack-Signature: " + bySlack}, true},
	"Standard Webhooks":         {model.VerifierStandard, standardSecret, body, standard(byStandard), true},
	"Standard, among several":   {model.VerifierStandard, standardSecret, body, standard("v1a,AAAA v1,AAAA " + byStandard), true},
	"Standard, with a bare key": {model.VerifierStandard, strings.TrimPrefix(standardSecret, "whsec_"), body, standard(byStandard), true},
}

func standard(signatures string) []string {
	return []string{"webhook-id: msg_1", "webhook-timestamp: 1800000000", "webhook-signature: " + signatures}
}

func (s sample) verify(now int64) error {
	header := textproto.MIMEHeader{}
	for _, line := range s.headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	claim, err := signature.Read(&model.Webhook{Verifier: s.verifier, SecretValue: s.secret, HeaderKey: "x-sig"}, header, now)
	return cmp.Or(err, claim.Check([]byte(s.body)))
}

func TestOnlyWhatTheProviderSignedPasses(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			for offset, passes := range map[int64]bool{0: true, 300: true, -300: true, 301: !s.timed, -301: !s.timed} {
				if err := s.verify(signedAt + offset); (err == nil) != passes {
					t.Errorf("%d s later: %v", offset, err)
				}
			}
			altered := map[string]sample{}
			alter := func(what string, change func(*sample)) {
				other := s
				other.headers = append([]string{}, s.headers...)
				change(&other)
				altered[what] = other
			}
			alter("another body", func(s *sample) { s.body += " " })
			alter("another secret", func(s *sample) { s.secret = "b3RoZXI=" })
			alter("no secret", func(s *sample) { s.secret = "" })
			for i, line := range s.headers {
				alter("no "+line, func(s *sample) { s.headers[i] = "Other: a" })
				if later := strings.NewReplacer("1800000000", "1800000001", "msg_1", "msg_2").Replace(line); later != line {
					alter(later, func(s *sample) { s.headers[i] = later })
				}
			}
			for what, other := range altered {
				if other.verify(signedAt) == nil {
					t.Errorf("it passes with %s", what)
				}
			}
		})
	}
}

func TestEveryFixedHeaderIsNeeded(t *testing.T) {
	w := &model.Webhook{Verifier: model.VerifierHeaders, Headers: map[string]string{"x-a": "1", "X-B": "2"}}
	for _, try := range []struct {
		header textproto.MIMEHeader
		passes bool
	}{{textproto.MIMEHeader{"X-A": {"1"}, "X-B": {"2"}}, true}, {textproto.MIMEHeader{"X-A": {"1"}, "X-B": {"22"}}, false}, {textproto.MIMEHeader{"X-B": {"2"}}, false}} {
		if _, err := signature.Read(w, try.header, 0); (err == nil) != try.passes {
			t.Errorf("%v: %v", try.header, err)
		}
	}
	if _, err := signature.Read(&model.Webhook{Verifier: model.VerifierHeaders}, nil, 0); err == nil {
		t.Error("a webhook with no header lets anyone in")
	}
}

func FuzzHeaders(f *testing.F) {
	f.Add("t=1800000000,"+byStripe, "1800000000")
	f.Add(byStandard, "-9223372036854775808")
	f.Fuzz(func(t *testing.T, signed, stamp string) {
		headers := []string{"webhook-timestamp: " + stamp, "X-Slack-Request-Timestamp: " + stamp}
		for _, name := range []string{"X-Sig", "Stripe-Signature", "X-Slack-Signature", "webhook-signature"} {
			headers = append(headers, name+": "+signed)
		}
		for _, verifier := range model.VerifierHMAC.Values() {
			if (sample{verifier: verifier, secret: "dW5ndWVzc2Vk", body: body, headers: headers}).verify(signedAt) == nil {
				t.Errorf("%s passes", verifier)
			}
		}
	})
}
