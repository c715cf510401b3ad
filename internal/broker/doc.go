// Package broker says what the server needs from a message broker: a Provider, which publishes and consumes.
// Packages kafka, nats, amqp and sqs each wrap one kind, link has what they share, and brokers builds them from settings.
//
// A message travels at least once wherever its broker stores it. So whoever uses a provider must:
//
//  1. Store a message before publishing it, and publish it again after any error but fault.ErrInvalid.
//  2. Return from a Handler only once the effects are on disk, and drop a repeat by its Message.ID.
//  3. End each Consume before calling Close.
package broker
