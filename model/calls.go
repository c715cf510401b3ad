package model

// Task types for which the server makes a request.
const (
	TypeHTTPPoll = "HTTP_POLL"
	TypeJDBC     = "JDBC"
)
