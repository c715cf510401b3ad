package outbound

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func rulesOf(t testing.TB, allow, deny string) Rules {
	t.Helper()
	rules, err := Parse(strings.Fields(allow), strings.Fields(deny))
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

// These addresses only pass through the rule. Nothing here resolves a name or opens a socket.
func TestTheRule(t *testing.T) {
	for _, test := range []struct {
		allow, deny, host, address string
		allowed                    bool
	}{
		{"", "", "a.test", "10.0.0.1", true},
		{"", "", "a.test", "169.254.1.1", false},
		{"", "", "a.test", "::ffff:169.254.1.1", false},
		{"", "", "a.test", "64:ff9b::a9fe:101", false},
		{"", "", "a.test", "fe80::1%eth0", false},
		{"", "", "a.test", "fd00:ec2::254", false},
		{"a.test * 0.0.0.0/0", "", "a.test", "169.254.1.1", false},
		{"169.254.1.1", "", "a.test", "169.254.1.1", true},
		{"169.254.1.1", "", "a.test", "169.254.1.2", false},
		{"A.test.", "", "a.TEST", "10.0.0.1", true},
		{"a.test", "", "b.a.test", "10.0.0.1", false},
		{"*.a.test", "", "c.b.a.test", "10.0.0.1", true},
		{"*.a.test", "", "ba.test", "10.0.0.1", false},
		{"a.test:443", "", "a.test", "10.0.0.1", false},
		{"a.test:80", "", "a.test", "10.0.0.1", true},
		{"10.0.0.0/8", "", "a.test", "10.0.0.1", true},
		{"10.0.0.0/8", "", "a.test", "11.0.0.1", false},
		{"a.test", "10.0.0.0/8", "a.test", "10.0.0.1", false},
		{"10.0.0.0/8", "a.test", "a.test.", "10.0.0.1", false},
		{"", "127.0.0.0/8", "0.0.0.0", "0.0.0.0", false},
		{"", "[::1]:80", "::", "::", false},
		{"", "*:25", "a.test", "10.0.0.1", true},
		{"", "*", "a.test", "10.0.0.1", false},
	} {
		rules, asked := rulesOf(t, test.allow, test.deny), newTarget(test.host, "80")
		err := errors.Join(rules.checkName(asked), rules.check(asked.at(netip.MustParseAddr(test.address))))
		if (err == nil) != test.allowed || err != nil && !errors.Is(err, ErrDenied) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestOnlyANamedHostIsListed(t *testing.T) {
	rules := rulesOf(t, "* a.test:443 *.b.test 10.0.0.0/8", "x.b.test")
	for address, want := range map[string]bool{
		"https://a.test/x": true, "http://a.test/x": false, "http://c.b.test": true, "http://x.b.test": false,
		"http://10.1.1.1:81": true, "https://c.test": false, "https://a.test@c.test": false, "://": false,
	} {
		if rules.Lists(address) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	for _, entry := range []string{"", "http://a.test", "a.test/x", "a.*", "*a.test", "10.0.0.0/33", "10.0.0", "a.test:0", "a.test:http", "::ffff:10.0.0.0/104"} {
		if _, err := Parse(nil, []string{entry}); err == nil || !strings.Contains(err.Error(), "--outbound-deny") {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

func FuzzDenyBeatsAllow(f *testing.F) {
	f.Add("*.a.test:80", "http://b.a.test")
	f.Add("[2001:db8::/32]:443", "https://[2001:db8::1]/")
	f.Fuzz(func(t *testing.T, entry, address string) {
		if rules, err := Parse([]string{entry}, []string{entry}); err == nil && rules.Lists(address) {
			t.Errorf("%q is listed", address)
		}
	})
}

func TestAURLsHostIsJudgedAsItIsSent(t *testing.T) {
	for host, sent := range map[string]string{"bücher.test": "xn--bcher-kva.test", "ａ。test": "a.test", "a_b.test": "a_b.test"} {
		if err := rulesOf(t, "", sent).check(targetOf(&url.URL{Host: host})); !errors.Is(err, ErrDenied) {
			t.Errorf("%s, with %s denied: got %v", host, sent, err)
		}
	}
}
