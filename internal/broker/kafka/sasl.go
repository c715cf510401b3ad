package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
	"github.com/twmb/franz-go/pkg/sasl"
	mskiam "github.com/twmb/franz-go/pkg/sasl/aws"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/attacca-engine/attacca/internal/broker/link"
)

// The mechanisms that need more than a user and a password.
const (
	OAuthBearer = "OAUTHBEARER"
	MSKIAM      = "AWS_MSK_IAM"
)

// Login says how to authenticate. For OAuthBearer, the user and the password are the client's id and secret.
type Login struct {
	Name, User, Password string

	TokenURL   string
	TokenTLS   *tls.Config
	Scopes     []string
	Extensions map[string]string
}

// Kind is the mechanism's name. By default it is OAuthBearer with a TokenURL, and otherwise PLAIN.
func (l Login) Kind() string {
	if l.TokenURL != "" {
		return strings.ToUpper(cmp.Or(l.Name, OAuthBearer))
	}
	return strings.ToUpper(cmp.Or(l.Name, "PLAIN"))
}

// Mechanism looks for no token or credentials until a connection is made.
func (l Login) Mechanism() (sasl.Mechanism, error) {
	switch l.Kind() {
	case "PLAIN":
		return plain.Auth{User: l.User, Pass: l.Password}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: l.User, Pass: l.Password}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: l.User, Pass: l.Password}.AsSha512Mechanism(), nil
	case OAuthBearer:
		return l.bearer(), nil
	case MSKIAM:
		return iam(), nil
	}
	return nil, fmt.Errorf("expected PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, %s or %s, but found %q", OAuthBearer, MSKIAM, l.Name)
}

// tokenMargin is how long before its expiry a token is replaced. The broker ends a session with its token.
const tokenMargin = 30 * time.Second

// bearer gets tokens by the client credentials grant.
func (l Login) bearer() sasl.Mechanism {
	client := &http.Client{
		Timeout:   link.Timeout,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: l.TokenTLS, DisableKeepAlives: true},
	}
	grant := clientcredentials.Config{ClientID: l.User, ClientSecret: l.Password, TokenURL: l.TokenURL, Scopes: l.Scopes}
	tokens := oauth2.ReuseTokenSourceWithExpiry(nil, grant.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, client)), tokenMargin)
	return oauth.Oauth(func(context.Context) (oauth.Auth, error) {
		token, err := tokens.Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its body may repeat the request
			return oauth.Auth{}, fmt.Errorf("--kafka-token-url answered %s %s", refusal.Response.Status, refusal.ErrorCode)
		}
		if err != nil {
			return oauth.Auth{}, fmt.Errorf("get a token from --kafka-token-url: %w", err)
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: l.Extensions}, nil
	})
}

// iam signs with the credentials that the AWS SDK finds, and renews.
func iam() sasl.Mechanism {
	load := sync.OnceValues(func() (aws.Config, error) {
		return config.LoadDefaultConfig(context.Background(), config.WithLogger(logging.Nop{}))
	})
	return mskiam.ManagedStreamingIAM(func(ctx context.Context) (mskiam.Auth, error) {
		settings, err := load()
		if err != nil {
			return mskiam.Auth{}, fmt.Errorf("read the AWS settings: %w", err)
		}
		found, err := settings.Credentials.Retrieve(ctx)
		if err != nil {
			return mskiam.Auth{}, fmt.Errorf("find the AWS credentials: %w", err)
		}
		return mskiam.Auth{AccessKey: found.AccessKeyID, SecretKey: found.SecretAccessKey, SessionToken: found.SessionToken, UserAgent: "attacca"}, nil
	})
}
