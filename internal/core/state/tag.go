package state

import "strconv"

// Tag is something that a run can be searched by, under its name in a query: labels.city, skills.coupon.
// Name and Text must be UTF-8 without a NUL, of at most 1,200 bytes each. Tags are not read back.
type Tag struct {
	Name, Text string
	// Number answers to a skill's .version.
	Number int64
}

// TagWrite stores or deletes a tag.
type TagWrite struct {
	Tag
	Delete bool
}

// OverduePrefix starts the tags of what is open past a timeout under ALERT_ONLY. No query can name them.
// Their Text is the workflow's name, and their Number the time at which the timeout passed.
const OverduePrefix = "overdue."

// OverdueTag names the tag of an overdue attempt, or of the run itself if n is 0.
func OverdueTag(n int) string { return OverduePrefix + strconv.Itoa(n) }
