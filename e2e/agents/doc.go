// Package agents tests agents on the real binary, against a scripted provider on loopback.
package agents
