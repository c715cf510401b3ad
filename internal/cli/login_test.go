package cli_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/access/provider/providertest"
	"github.com/attacca-engine/attacca/internal/cli/login"
)

func TestLogin(t *testing.T) {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	remote := providertest.Start(t)
	n, other := serve(t, remote.Flags("ops=admin")...), serve(t, remote.Flags("ops=admin")...)
	signIn := func(user string) *command {
		c := n.call("login")
		remote.Confirm(c.prints(`confirm the code (\S+)\n`)[0], user)
		return c
	}
	serve(t).call("login").exits(1, "has no identity provider")
	n.call("list").exits(1, "attacca login")
	signIn("").exits(1, "not confirmed")
	signIn("bo+guest").exits(1, "bo@example.com has no role")
	signIn("ana+ops").exits(0, "as ana@example.com")
	n.call("whoami").exits(0, `^ana@example.com +admin +all +ops`)
	launch(t, "whoami", "--server", n.url+"/ns/default/api").exits(0, "ana@example.com")
	other.call("whoami").exits(1, "attacca login")
	n.call("sessions", "end", "bo@example.com").exits(1, "bo@example.com has no session")
	secret := strings.TrimSpace(n.call("keys", "create", "ci", "--role", "viewer").exits(0).stdout.String())
	n.call("whoami", "--key", secret).exits(0, `^ci +viewer`)

	file, _ := login.FileOf(n.url)
	if info, err := os.Stat(string(file)); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file is %v, %v", info, err)
	}
	saveExpired := func(l *login.Login) {
		l.RenewAt, l.Expires, l.IDToken = time.Time{}, time.Time{}, "spent"
		if err := file.Save(t.Context(), l); err != nil {
			t.Fatal(err)
		}
	}
	kept, _ := file.Read()
	saveExpired(kept)
	remote.Down.Store(true)
	n.call("whoami").exits(1, "could not be renewed")
	remote.Down.Store(false)
	for _, c := range []*command{n.call("whoami"), n.call("whoami"), n.call("whoami")} {
		c.exits(0, "ana@example.com")
	}
	equal(t, "renewals", remote.Renewals.Load(), 1)

	kept, _ = file.Read()
	n.call("logout").exits(0, "Signed out")
	n.call("whoami").exits(1, "attacca login")
	n.call("logout").exits(0, "Nobody")
	saveExpired(kept) // a copy of the file is of no use either
	n.call("whoami").exits(1, "attacca login")
}

func TestKeysWithNamespacesAndAnExpiry(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	keys := func(args ...string) *command {
		return launch(t, append(append([]string{"keys"}, args...), "--data", data)...)
	}
	keys("create", "ci", "--role", "admin", "--namespace", "shop,dispatch", "--expires", "2999-01-31").exits(0)
	keys("create", "temp", "--role", "viewer", "--namespace", "forecast", "--expires", "90d").exits(0)
	keys("create", "late", "--role", "viewer", "--expires", "2001-01-01").exits(2, "to come")
	keys("create", "typo", "--role", "viewer", "--namespace", "Shop").exits(1, "lower-case")
	keys("create", "unset", "--role", "admin", "--namespace", "").exits(2, "is empty")
	if list := keys("list", "--namespace", "shop").exits(0, `^ci +admin +- +dispatch,shop +2999-01-31`); strings.Contains(list.output(), "temp") {
		t.Errorf("it lists %s", list.output())
	}
	keys("revoke", "temp", "--namespace", "shop").exits(1, "no key named temp reaches")
	keys("revoke", "temp", "--namespace", "forecast").exits(0)
}
