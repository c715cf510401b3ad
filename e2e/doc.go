// Package e2e tests the real attacca binary from outside: the scenario suite on every store,
// crashes, runaway scripts and the life of the process. README.md describes the parts.
package e2e
