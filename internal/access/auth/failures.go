package auth

import (
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
)

const (
	maxFailures = 20
	// FailureWindow is how long failed sign-ins count against an address.
	FailureWindow = time.Minute
	// failureDelay holds back the answer to each failure past the limit.
	failureDelay = 200 * time.Millisecond
	// maxAddresses bounds the memory. Further addresses share one count.
	maxAddresses = 10_000
)

// ErrTooManyFailures answers a wrong credential from an address that has sent too many.
var ErrTooManyFailures = fault.New(fault.ErrTooMany, "that is no valid key, and too many sign-ins from this address have failed: wait a minute")

// failures counts one node's failed sign-ins by address. Only a credential that has proved wrong comes here,
// so a stranger cannot lock out those who share a proxy with them.
type failures struct {
	mu    sync.Mutex
	since time.Time
	// byAddress lists each failure's hash of its credential, or "".
	byAddress map[netip.Prefix][]string
}

// count reports whether a failure is within the limit. The same hash counts once, unless it is "":
// a worker that polls on with a revoked key is not guessing, and should go on being told what is wrong.
func (f *failures) count(address netip.Prefix, hash string, now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.since) >= FailureWindow {
		f.since, f.byAddress = now, map[netip.Prefix][]string{}
	}
	if f.byAddress[address] == nil && len(f.byAddress) >= maxAddresses {
		address = netip.Prefix{}
	}
	past := f.byAddress[address]
	if hash != "" && slices.Contains(past, hash) {
		return true
	}
	if len(past) < maxFailures {
		f.byAddress[address] = append(past, hash)
	}
	return len(past) < maxFailures
}

// refuse counts a failed sign-in, and returns what to answer it with: cause, or ErrTooManyFailures.
func (s *Service) refuse(r *http.Request, method, hash string, cause error) error {
	if s.failures.count(addressOf(r), hash, time.Now()) {
		s.report(method, resultRefused)
		return cause
	}
	s.report(method, resultLimited)
	backoff.Sleep(r.Context(), failureDelay)
	return ErrTooManyFailures
}

// addressOf takes an IPv6 network as one address, since one machine can use all of it.
func addressOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}
