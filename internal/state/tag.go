package state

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
