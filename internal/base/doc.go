// Package base has the small tools that any layer may import. A package belongs here if it knows nothing of workflows.
//
//   - fault has the kinds of error that a caller can act on, and limit the limits that are settings.
//   - backoff spaces out retries, and cache is bounded in bytes. Use them in place of writing another.
//   - fair shares slots among namespaces and keys.
//   - slice maps and searches slices, and wake wakes a goroutine without waiting for it.
//   - etag guards an edit, disk makes files durable, and certs reads certificate authorities.
//   - testenv is how a test skips.
package base
