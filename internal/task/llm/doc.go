// Package llm is the call of LLM_CHAT_COMPLETE and LLM_TEXT_COMPLETE tasks. One call goes through its files in this order:
//
//	input.go         the task's input, and its opening messages
//	history.go       the run's earlier attempts, each as a turn (turn.go); history_cache.go keeps them
//	conversation.go  both together, condensed if need be (condense.go)
//	media.go         what the messages attach
//	protocol.go      the request and the reply, with a file for each protocol
//	output.go        the task's output, and its checks
//
// The conversation is never stored. It follows from attempts that have ended, so any node builds the same one again.
package llm
