// Package brokers runs one suite against every provider, on real brokers that it starts on loopback.
// Each demands TLS, and all but SQS a client certificate and a password. The script install supplies them.
package brokers
