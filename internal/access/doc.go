// Package access holds what decides who may call the server, and what records their calls. Package api applies it to each request.
//
//   - auth keeps the keys, signs callers in, and knows which content only an admin may send.
//   - audit keeps the log of changes and control calls.
//   - namespace keeps the list of namespaces and their settings.
//   - rekey moves what a store holds encrypted to another secret key.
package access
