package catalog

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
)

func withVariables(variables ...string) Options {
	return Options{
		SecretKey: []byte("k"),
		Environ:   func() []string { return variables },
		LookupEnv: func(name string) (string, bool) {
			for _, variable := range variables {
				if value, ok := strings.CutPrefix(variable, name+"="); ok {
					return value, true
				}
			}
			return "", false
		},
	}
}

func TestAStoredValueBeatsTheServers(t *testing.T) {
	ctx := t.Context()
	c := open(newStore(t), withVariables("CONDUCTOR_ENV_region=us=1", "CONDUCTOR_SECRET_bank=old", "HOME=/root"))
	read := func(name string) string { return fmt.Sprintln(must(c.Cached(ctx)).Env(ctx, name)) }
	wantEqual(t, read("region"), "us=1 true <nil>\n")
	wantEqual(t, read("HOME"), " false <nil>\n")
	wantEqual(t, read("bank"), " false <nil>\n")
	wantEqual(t, must(c.Environment(ctx)), "[{region us=1}]")

	wantError(t, c.Env.Put(ctx, "region", ""), nil)
	wantError(t, c.Secrets.Put(ctx, "bank", "new"), nil)
	wantError(t, c.Secrets.Put(ctx, "api", "token"), nil)
	wantEqual(t, read("region"), " true <nil>\n")
	wantEqual(t, fmt.Sprintln(must(c.Cached(ctx)).Secret(ctx, "bank")), "new true <nil>\n")
	wantEqual(t, must(c.Secrets.Names(ctx)), "[api bank]")

	for range 2 {
		wantError(t, c.Env.Delete(ctx, "region"), nil)
		wantError(t, c.Secrets.Delete(ctx, "api"), nil)
	}
	wantEqual(t, read("region"), "us=1 true <nil>\n")
	wantEqual(t, []bool{must(c.Secrets.Has(ctx, "api")), must(c.Secrets.Has(ctx, "bank"))}, "[false true]")
}

func TestSecretsNeedTheirKey(t *testing.T) {
	const value = "made-up-value"
	ctx, db := t.Context(), newStore(t)
	wantError(t, open(db, Options{SecretKey: []byte("right")}).Secrets.Put(ctx, "bank", value), nil)
	sealed := must(db.Documents(ctx, store.Secrets, "bank"))[0]
	if bytes.Contains(sealed.Body, []byte(value)) {
		t.Error("the secret is stored in the clear")
	}
	sealed.Name = "copy"
	wantError(t, db.WriteDocuments(ctx, 2, []store.Document{sealed}, nil), nil)

	read := func(key, name string) (string, bool, error) {
		return must(open(db, Options{SecretKey: []byte(key)}).Fresh(ctx)).Secret(ctx, name)
	}
	wantEqual(t, fmt.Sprintln(read("right", "bank")), value+" true <nil>\n")
	for _, attempt := range [][2]string{{"wrong", "bank"}, {"", "bank"}, {"right", "copy"}} {
		if got, _, err := read(attempt[0], attempt[1]); got != "" || err == nil || !strings.Contains(err.Error(), "--secret-key") {
			t.Errorf("%q: got %q, %v", attempt, got, err)
		}
	}
	err := open(db, Options{}).Secrets.Put(ctx, "bank", value)
	wantError(t, err, fault.ErrInvalid)
	if !strings.Contains(err.Error(), "--secret-key") || strings.Contains(err.Error(), value) {
		t.Errorf("got %v", err)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	ctx, c := t.Context(), open(newStore(t), withVariables())
	for _, key := range []string{"", "bad key", "a.b", "a\n", strings.Repeat("k", 256)} {
		wantError(t, c.Env.Put(ctx, key, "x"), fault.ErrInvalid)
		wantError(t, c.Secrets.Put(ctx, key, "x"), fault.ErrInvalid)
		wantError(t, c.Secrets.Delete(ctx, key), fault.ErrInvalid)
	}
	wantError(t, c.Secrets.Put(ctx, "bank", ""), fault.ErrInvalid)
	wantError(t, c.Env.Put(ctx, "city", "Z\xfcrich"), fault.ErrInvalid)
}
