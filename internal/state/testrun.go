package state

import (
	"fmt"
	"regexp"
)

// testName matches the domain of a test run, and the names of that domain's queues.
var testName = regexp.MustCompile(`^test-[0-9a-f]{16}(:|$)`)

// TestDomain returns a domain that keeps a test run's tasks from real workers.
func TestDomain(random uint64) string { return fmt.Sprintf("test-%016x", random) }

// IsTest reports whether the run was started with mocks, or inherited its domains from one that was.
func (r *Run) IsTest() bool { return testName.MatchString(r.Domains["*"]) }

// IsTestQueue reports whether a queue holds the tasks of a test run.
func IsTestQueue(queue string) bool { return testName.MatchString(queue) }
