package login

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// retryInterval spaces out renewals that fail while the ID token still works.
const retryInterval = 10 * time.Second

// Transport adds a sign-in to each request, and renews it as long as the command runs.
type Transport struct {
	Next http.RoundTripper
	File File
	// Provider is the client for the identity provider.
	Provider *http.Client

	mu    sync.Mutex
	login *Login
}

// RoundTrip sends a request bare once the sign-in has ended. The server then says what to do, if it still wants one.
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	jwt, err := t.idToken(r.Context())
	if err == nil {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+jwt)
	} else if !errors.Is(err, errEnded) {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, err
	}
	return t.Next.RoundTrip(r)
}

func (t *Transport) idToken(ctx context.Context) (jwt string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.login == nil {
		err = t.reread()
	}
	if err == nil && t.due() {
		err = t.File.locked(ctx, func() error { return t.renew(ctx) })
	}
	if err != nil {
		if t.login == nil || time.Now().After(t.login.Expires) {
			return "", err
		}
		t.login.RenewAt = time.Now().Add(min(retryInterval, time.Until(t.login.Expires)))
	}
	return t.login.IDToken, nil
}

func (t *Transport) due() bool { return time.Now().After(t.login.RenewAt) }

func (t *Transport) reread() (err error) {
	if t.login, err = t.File.Read(); err == nil && t.login == nil {
		return errEnded
	}
	return err
}

// renew first looks whether another command has. Once begun it is not cancelled, since the old refresh token is spent.
func (t *Transport) renew(ctx context.Context) error {
	if err := t.reread(); err != nil || !t.due() {
		return err
	}
	err := t.login.renew(context.WithoutCancel(ctx), t.Provider)
	return errors.Join(err, t.File.write(t.login))
}
