package model

// Review is all that the server finds in a definition.
type Review struct {
	// Errors are the reasons for which it would be refused.
	Errors []ValidationError `json:"errors"`
	// Warnings are likely mistakes that would be let through.
	Warnings []ValidationError `json:"warnings"`
}
