package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// notArguments are the task's own inputs, and those that a fork or an agent adds to every task.
var notArguments = []string{
	"mcpServer", "headers", "method", "arguments", "idempotent", "asyncComplete", "__index", "_createdBy", "_agent_state", "_agent_tool_name",
}

// input is a task's input, checked.
type input struct {
	server *url.URL
	header http.Header
	// tool is empty if the task lists them.
	tool       string
	arguments  jsonv.Raw
	idempotent bool
}

// parseInput names the field at fault but never quotes its value, which may hold a secret.
func parseInput(value any, calls bool) (in input, err error) {
	fields, _ := jsonv.AsObject(value)
	in.server, err = url.Parse(strings.TrimSpace(jsonv.Text(fields, "mcpServer")))
	if err != nil || in.server.Scheme != "http" && in.server.Scheme != "https" || in.server.Hostname() == "" {
		return in, errors.New("mcpServer must be an http or https URL; the server starts no program to talk to over stdio")
	}
	if in.header, err = parseHeaders(member(fields, "headers")); err != nil {
		return in, err
	}
	if user := in.server.User; user != nil && in.header["Authorization"] == nil {
		password, _ := user.Password()
		(&http.Request{Header: in.header}).SetBasicAuth(user.Username(), password)
	}
	in.server.User = nil
	if !calls {
		return in, nil
	}
	if in.tool = strings.TrimSpace(jsonv.Text(fields, "method")); in.tool == "" {
		return in, errors.New("method must name the tool")
	}
	in.idempotent = member(fields, "idempotent") == true
	in.arguments, err = parseArguments(fields)
	return in, err
}

func parseHeaders(given any) (http.Header, error) {
	headers, ok := jsonv.AsObject(given)
	if !ok && given != nil {
		return nil, errors.New("headers must be an object")
	}
	header := http.Header{}
	for name, value := range headers.All() {
		if jsonv.IsNull(value) {
			continue
		}
		text, ok := jsonv.AsString(value)
		if !ok {
			text = string(jsonv.Encode(value))
		}
		text = strings.TrimSpace(text) // a token that was read from a file ends in a line break
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(text) {
			return nil, fmt.Errorf("headers: the name or the value of %.80q has a character that no header may have", name)
		}
		header.Add(name, text)
	}
	return header, nil
}

func parseArguments(fields *jsonv.Object) (jsonv.Raw, error) {
	if given := member(fields, "arguments"); given != nil {
		if _, ok := jsonv.AsObject(given); !ok {
			return nil, errors.New("arguments must be an object")
		}
		return jsonv.Encode(given), nil
	}
	others := jsonv.NewObject()
	for name, value := range fields.All() {
		if !slices.Contains(notArguments, name) {
			others.Set(name, value)
		}
	}
	return jsonv.Encode(others), nil
}
