// Package brokers runs one suite against every provider, on real brokers that it starts on loopback.
// Each demands TLS and a client certificate, and all but SQS a password. The script install supplies them.
package brokers
