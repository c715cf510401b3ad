// Package outbound decides where definitions and requests may make the server connect to.
package outbound

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// ErrDenied is the kind of every refusal.
var ErrDenied = errors.New("denied")

// Rules are an allow list and a deny list. The zero value denies only link-local addresses.
type Rules struct {
	allow, deny []rule
	tls         *tls.Config
}

// rule matches a name, a range of addresses or, with neither, everything. Port 0 is any.
type rule struct {
	// name begins with a dot if it stands for the names below it.
	name      string
	addresses netip.Prefix
	port      uint16
}

// target is a host as it was asked for, and one address of it. The address is invalid until the name is resolved.
type target struct {
	name    string
	address netip.Addr
	port    uint16
}

// linkLocal is where clouds hand out credentials. AWS also does so at one address outside those ranges.
var linkLocal = []netip.Prefix{
	netip.MustParsePrefix("169.254.0.0/16"), netip.MustParsePrefix("fe80::/10"), netip.MustParsePrefix("fd00:ec2::254/128"),
}

var (
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
	namePattern = regexp.MustCompile(`^(\*\.)?([a-z0-9_-]+\.)*[a-z0-9_-]*[a-z_-][a-z0-9_-]*$`)
)

// Parse reads the values of --outbound-allow and --outbound-deny.
func Parse(allow, deny []string) (rules Rules, err error) {
	if rules.allow, err = parseList("--outbound-allow", allow); err == nil {
		rules.deny, err = parseList("--outbound-deny", deny)
	}
	return rules, err
}

func parseList(flag string, entries []string) (rules []rule, _ error) {
	for _, entry := range entries {
		r, ok := parseRule(strings.TrimSpace(entry))
		if !ok {
			return nil, fmt.Errorf("%s: %q must be a host, *.domain, an address, a range such as 10.0.0.0/8 or *, with an optional :port", flag, entry)
		}
		rules = append(rules, r)
	}
	return rules, nil
}

func parseRule(entry string) (r rule, ok bool) {
	if host, port, err := net.SplitHostPort(entry); err == nil {
		entry, r.port = host, portOf(port)
		if r.port == 0 {
			return r, false
		}
	}
	if address, err := netip.ParseAddr(entry); err == nil {
		address = plain(address)
		r.addresses = netip.PrefixFrom(address, address.BitLen())
		return r, true
	}
	if addresses, err := netip.ParsePrefix(entry); err == nil {
		r.addresses = addresses.Masked()
		return r, !addresses.Addr().Is4In6() // it would match nothing
	}
	name := canonical(entry)
	r.name = strings.TrimPrefix(name, "*")
	return r, name == "*" || namePattern.MatchString(name)
}

func portOf(text string) uint16 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

func canonical(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

// plain returns the address that a connection really reaches.
func plain(address netip.Addr) netip.Addr {
	switch address = address.Unmap().WithZone(""); {
	case nat64.Contains(address):
		return netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	case address == netip.IPv4Unspecified():
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case address == netip.IPv6Unspecified():
		return netip.IPv6Loopback()
	}
	return address
}

func newTarget(host, port string) target {
	if address, err := netip.ParseAddr(host); err == nil {
		return target{address: plain(address), port: portOf(port)}
	}
	return target{name: canonical(host), port: portOf(port)}
}

func targetOf(u *url.URL) target {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	host := u.Hostname()
	if ascii, err := idna.Lookup.ToASCII(host); err == nil { // as net/http sends it
		host = ascii
	}
	return newTarget(host, cmp.Or(u.Port(), port))
}

func (t target) at(address netip.Addr) target {
	t.address = plain(address)
	return t
}

func (t target) String() string {
	port := strconv.Itoa(int(t.port))
	switch {
	case t.name == "":
		return net.JoinHostPort(t.address.String(), port)
	case t.address.IsValid():
		return fmt.Sprintf("%.255s:%s (%s)", t.name, port, t.address)
	}
	return fmt.Sprintf("%.255s:%s", t.name, port)
}

func (r rule) everything() bool { return r.name == "" && !r.addresses.IsValid() }

func (t target) matches(r rule) bool {
	switch {
	case r.port != 0 && r.port != t.port:
		return false
	case r.addresses.IsValid():
		return r.addresses.Contains(t.address)
	case strings.HasPrefix(r.name, "."):
		return strings.HasSuffix(t.name, r.name)
	}
	return r.everything() || r.name == t.name
}

func isLinkLocal(addresses netip.Prefix) bool {
	return slices.ContainsFunc(linkLocal, func(p netip.Prefix) bool { return p.Contains(addresses.Addr()) && p.Bits() <= addresses.Bits() })
}

// check is the rule. A target without an address passes only if its name does.
func (r Rules) check(t target) error {
	switch {
	case slices.ContainsFunc(r.deny, t.matches):
		return fmt.Errorf("the connection to %s is %w by --outbound-deny", t, ErrDenied)
	case isLinkLocal(netip.PrefixFrom(t.address, t.address.BitLen())):
		// Neither a name nor a wide range allows these: whoever controls the name could point it here.
		if !slices.ContainsFunc(r.allow, func(r rule) bool { return isLinkLocal(r.addresses) && t.matches(r) }) {
			return fmt.Errorf("the connection to %s is %w: the address is link-local, and --outbound-allow does not name it", t, ErrDenied)
		}
	case len(r.allow) > 0 && !slices.ContainsFunc(r.allow, t.matches):
		return fmt.Errorf("the connection to %s is %w: it is not in --outbound-allow", t, ErrDenied)
	}
	return nil
}

// checkName refuses what no address could save, so that a denied name is not even looked up.
func (r Rules) checkName(t target) error {
	mayBeInRange := slices.ContainsFunc(r.allow, func(r rule) bool { return r.addresses.IsValid() })
	if !t.address.IsValid() && mayBeInRange {
		r.allow = nil
	}
	return r.check(t)
}

// Lists reports whether the allow list names a URL's host as it is written. A bare * does not count.
func (r Rules) Lists(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	t := targetOf(u)
	return r.check(t) == nil && slices.ContainsFunc(r.allow, func(r rule) bool { return !r.everything() && t.matches(r) })
}
