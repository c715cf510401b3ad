// Package agent compiles the config of an agent, as Conductor's SDKs send it, to a workflow definition.
//
// config.go reads a config, and refuses by name whatever it has not read. compile.go lays out one agent, team.go the
// strategies, and tools.go and guardrails.go their parts. The logic between those tasks is in package step.
//
// A config's text is literal: it passes through expr.Literal on its way into a task's input.
package agent
