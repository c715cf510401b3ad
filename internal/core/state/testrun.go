package state

import "regexp"

// testName matches the domain of a test run, and the names of that domain's queues. Tests are not stored,
// but a store may hold some from a version that stored them.
var testName = regexp.MustCompile(`^test-[0-9a-f]{16}(:|$)`)

// IsTest reports whether the run was started with mocks, or inherited its domains from one that was.
func (r *Run) IsTest() bool { return testName.MatchString(r.Domains["*"]) }

// IsTestQueue reports whether a queue holds the tasks of a test run.
func IsTestQueue(queue string) bool { return testName.MatchString(queue) }
