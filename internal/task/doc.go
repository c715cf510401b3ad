// Package task is the contract of outgoing tasks, for which the server itself makes a request. Each has a folder here:
//
//	http      HTTP
//	kafka     KAFKA_PUBLISH
//	publish   EVENT, when its sink is a broker
//	llm       LLM_CHAT_COMPLETE and LLM_TEXT_COMPLETE
//	mcp       LIST_MCP_TOOLS and CALL_MCP_TOOL
//	vector    the tasks that embed, index and search
//	media     GENERATE_IMAGE and GENERATE_AUDIO
//	ai        no task, but the model providers
//	outbound  no task, but the rules on where any of them may connect
//	spool     no task, but the memory that their replies share
//
// A Call gets a task's input and returns an outcome. Queues, leases, retries and secrets are the business of
// engine/calls. A node may die after the request and before the outcome is stored, so a request is made at least once.
//
// To add a type:
//
//  1. Write a folder whose type implements Call. It dials through outbound.Rules.
//  2. Add its row to the table in core/kind. Validation, the OpenAPI document and the console's editor read that.
//  3. Name it in the Registry in server/calls.go, since Go links only the packages that something imports.
package task
