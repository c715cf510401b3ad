package decider

import "testing"

func TestNoTwoTypesAndDomainsShareAQueue(t *testing.T) {
	for _, taskType := range []string{"send", "mail:send", ":", ":HTTP", "a:b:c", "send:"} {
		for _, domain := range []string{"", "mail", "a:b", ":", "eu:"} {
			queue := QueueName(taskType, domain)
			if gotType, gotDomain := SplitQueue(queue); gotType != taskType || gotDomain != domain {
				t.Errorf("the queue of %q in %q reads as %q in %q", taskType, domain, gotType, gotDomain)
			}
		}
	}
}
