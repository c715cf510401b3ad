package settings

// Limits bound what a request or a run may take of a node.
type Limits struct {
	MaxBody            Size     `env:"ATTACCA_MAX_BODY" default:"32MB" help:"The size of a request's body, up to 64MB."`
	MaxJSONDepth       int      `name:"max-json-depth" env:"ATTACCA_MAX_JSON_DEPTH" default:"1000" help:"The nesting of a request's JSON, up to 1000."`
	MaxDefinitionDepth int      `env:"ATTACCA_MAX_DEFINITION_DEPTH" default:"200" help:"The nesting of tasks in a definition."`
	MaxWorkflowDepth   int      `env:"ATTACCA_MAX_WORKFLOW_DEPTH" default:"100" help:"The nesting of sub-workflows and failure workflows."`
	MaxForkWidth       int      `env:"ATTACCA_MAX_FORK_WIDTH" default:"1000000" help:"The children of a dynamic fork, and the items of a FOR_EACH."`
	MaxHTTPResponse    Size     `name:"max-http-response" env:"ATTACCA_MAX_HTTP_RESPONSE" default:"16MB" help:"The size of the reply to an HTTP task."`
	MaxLogLine         Size     `env:"ATTACCA_MAX_LOG_LINE" default:"256KB" help:"The size of one line of a task's log."`
	MaxInbox           int      `env:"ATTACCA_MAX_INBOX" default:"1000" help:"The signals that wait in one run."`
	MaxPage            int      `env:"ATTACCA_MAX_PAGE" default:"5000" help:"The results in one page."`
	MaxRequests        int      `env:"ATTACCA_MAX_REQUESTS" default:"10000" help:"The requests under way on this node, waiting polls included. More get 429."`
	MaxRequestMemory   Size     `env:"ATTACCA_MAX_REQUEST_MEMORY" default:"256MB" help:"The large bodies, and apart the large replies, that this node holds at once. More get 429."`
	ClientTimeout      Duration `env:"ATTACCA_CLIENT_TIMEOUT" default:"5m" help:"The time that a client has to send a request, or to read a reply."`
}
