// Package monitoring tests what an operator sees of real servers: statistics, metrics, traces and logs.
package monitoring
