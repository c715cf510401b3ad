// Package limit holds the limits that are settings. An error that meets one names its flag.
package limit

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// Limits declares what a request or a run may take of a node, as server.Config describes. A zero field stands for its default,
// which is above what users bring. The tag range has the least and the most that the engine and the store can honour.
type Limits struct {
	Body            int64         `name:"max-body" env:"ATTACCA_MAX_BODY" type:"size" default:"32MB" range:"1KB,64MB" help:"The size of a request's body, up to 64MB."`
	JSONDepth       int           `name:"max-json-depth" env:"ATTACCA_MAX_JSON_DEPTH" default:"1000" range:"16,1000" help:"The nesting of a request's JSON, up to 1000."`
	DefinitionDepth int           `name:"max-definition-depth" env:"ATTACCA_MAX_DEFINITION_DEPTH" default:"200" range:"1,500" help:"The nesting of tasks in a definition."`
	WorkflowDepth   int           `name:"max-workflow-depth" env:"ATTACCA_MAX_WORKFLOW_DEPTH" default:"100" range:"1,10000" help:"The nesting of sub-workflows and failure workflows."`
	ForkWidth       int           `name:"max-fork-width" env:"ATTACCA_MAX_FORK_WIDTH" default:"1000000" range:"1,10000000" help:"The children of a dynamic fork, and the items of a FOR_EACH."`
	HTTPResponse    int64         `name:"max-http-response" env:"ATTACCA_MAX_HTTP_RESPONSE" type:"size" default:"16MB" range:"1KB,64MB" help:"The size of the reply to an HTTP task."`
	SQLRows         int           `name:"max-sql-rows" env:"ATTACCA_MAX_SQL_ROWS" default:"100000" range:"1,10000000" help:"The rows of a JDBC task's result."`
	SQLResult       int64         `name:"max-sql-result" env:"ATTACCA_MAX_SQL_RESULT" type:"size" default:"16MB" range:"1KB,64MB" help:"The size of a JDBC task's result."`
	SQLTime         time.Duration `name:"max-sql-time" env:"ATTACCA_MAX_SQL_TIME" type:"duration" default:"5m" range:"100ms,24h" help:"The time that a task's work on a database may take."`
	File            int64         `name:"max-file" env:"ATTACCA_MAX_FILE" type:"size" default:"5GB" range:"1KB,48GB" help:"The size of a file, up to 48GB."`
	LogLine         int64         `name:"max-log-line" env:"ATTACCA_MAX_LOG_LINE" type:"size" default:"256KB" range:"1KB,64MB" help:"The size of one line of a task's log."`
	Inbox           int           `name:"max-inbox" env:"ATTACCA_MAX_INBOX" default:"1000" range:"1,1000000" help:"The signals that wait in one run."`
	Page            int           `name:"max-page" env:"ATTACCA_MAX_PAGE" default:"5000" range:"1,100000" help:"The results in one page."`
	Requests        int           `name:"max-requests" env:"ATTACCA_MAX_REQUESTS" default:"10000" range:"1,10000000" help:"The requests under way on this node, waiting polls included. More get 429."`
	RequestMemory   int64         `name:"max-request-memory" env:"ATTACCA_MAX_REQUEST_MEMORY" type:"size" default:"256MB" range:"1KB,1024GB" help:"The large bodies, and apart the large replies, that this node holds at once. More get 429."`
	ClientTimeout   time.Duration `env:"ATTACCA_CLIENT_TIMEOUT" type:"duration" default:"5m" help:"The time that a client has to send a request, or to read a reply."`

	// filled spares each step the reflection of OrDefaults.
	filled bool
}

// Defaults holds every default.
var Defaults = fill(Limits{})

// OrDefaults fills in the zero fields.
func (l Limits) OrDefaults() Limits {
	switch {
	case l.filled:
		return l
	case l == Limits{}:
		return Defaults
	}
	return fill(l)
}

func fill(l Limits) Limits {
	for field, value := range reflect.ValueOf(&l).Elem().Fields() {
		if field.IsExported() && value.IsZero() {
			value.SetInt(tagged(field, field.Tag.Get("default")))
		}
	}
	l.filled = true
	return l
}

// Check refuses the values that are out of their range.
func (l Limits) Check() error {
	var faults []error
	for field, value := range reflect.ValueOf(l.OrDefaults()).Fields() {
		from, to, bounded := strings.Cut(field.Tag.Get("range"), ",")
		if !bounded {
			continue
		}
		least, most := tagged(field, from), tagged(field, to)
		if field.Tag.Get("type") == "size" {
			from, to = Size(least), Size(most)
		}
		if value.Int() < least || value.Int() > most {
			faults = append(faults, fmt.Errorf("--%s must be from %s to %s", field.Tag.Get("name"), from, to))
		}
	}
	return errors.Join(faults...)
}

// tagged reads a number that is written in a field's tag. A test holds each default to the command line's reading of it.
func tagged(field reflect.StructField, text string) int64 {
	if field.Tag.Get("type") == "duration" {
		duration, _ := time.ParseDuration(text)
		return int64(duration)
	}
	number, _ := ParseSize(text)
	return number
}
