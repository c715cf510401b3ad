package faults

import (
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/load"
)

// site is three nodes under load, a primary and its synchronous standby, each on a host of its own.
type site struct {
	*cluster
	primary, standby *privatePostgres
	ips              map[*harness.Node]string
}

func (n *privateNetwork) startSite() *site {
	s := &site{cluster: &cluster{random: rand.New(rand.NewPCG(*seed, 0))}, ips: map[*harness.Node]string{}}
	n.host(func(ip string) { s.primary = newPostgresAt(n.t, ip+":5432") })
	n.host(func(ip string) { s.standby = s.primary.addStandbyAt(ip + ":5432") })
	for range 3 {
		n.host(func(ip string) {
			node := harness.Start(n.t, harness.Options{DB: urlOf(s.primary.address, s.standby.address), Address: ip + ":8080", Args: []string{"--no-auth"}})
			s.nodes, s.ips[node] = append(s.nodes, node), ip
		})
	}
	s.nodes[0].Register(probe)
	s.Load = load.Start(n.t, harness.Proxy(n.t, s.nodes...))
	return s
}

func (s *site) awaitAll(t *testing.T, health int) {
	t.Helper()
	for _, node := range s.nodes {
		awaitHealth(t, node, health)
	}
}

// One node hears no reply, so its commits land without its knowing. Another is cut off both ways.
func TestNodesCutOffFromTheDatabaseLoseNothing(t *testing.T) {
	inPrivateNetwork(t, func(n *privateNetwork) {
		s := n.startSite()
		for range *rounds {
			s.awaitMoment()
			nodes := s.shuffled()
			n.cut(s.primary.host, s.ips[nodes[0]])
			n.part(s.primary.host, s.ips[nodes[1]])
			awaitHealth(t, nodes[0], http.StatusServiceUnavailable)
			awaitHealth(t, nodes[1], http.StatusServiceUnavailable)
			wantWorking(t, nodes[2])
			n.heal()
			s.awaitAll(t, http.StatusOK)
		}
		s.awaitMoment()
		s.Finish()
	})
}

func TestAStandbyCutOffAndLostPacketsLoseNothing(t *testing.T) {
	inPrivateNetwork(t, func(n *privateNetwork) {
		s := n.startSite()
		for range *rounds {
			s.awaitMoment()
			n.part(s.primary.host, s.standby.host)
			s.awaitAll(t, http.StatusServiceUnavailable)
			n.heal()
			n.lose(10)
			s.AwaitResults(100)
			n.heal()
		}
		s.Finish()
	})
}

// Commits are under way when the primary loses its standby. The old primary stays up and writable, and is first in the nodes' URL.
func TestAFailoverInMidCommitLosesNothing(t *testing.T) {
	inPrivateNetwork(t, func(n *privateNetwork) {
		s := n.startSite()
		s.awaitMoment()
		// The standby gets commits whose confirmation is lost, and then the primary keeps some that the standby lacks.
		n.cut(s.standby.host, s.primary.host)
		harness.Eventually(t, func() error { return s.primary.finds(`SELECT` + waitingForStandby) })
		n.cut(s.primary.host, s.standby.host, s.ips[s.nodes[0]])
		s.standby.promote()
		for _, node := range s.nodes {
			wantWorking(t, node)
		}
		n.heal()
		s.AwaitResults(200)
		for _, node := range s.nodes {
			node.MustStart("probe", nil)
		}
		s.Finish()
	})
}
