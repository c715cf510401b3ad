// Package ai reaches model providers. It is no task: the calls that need a model have it find an Endpoint, and post to that.
//
// A provider is a preset (presets.go), or one that the operator has declared (settings.go). Its address and key are looked
// up at each call (providers.go), by one rule: a key goes only to the address that it was configured with.
package ai
