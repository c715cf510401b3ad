// Package cli is the attacca command. [Main] reads the arguments and runs one verb, which is in the file of its name.
//
// A new verb is a struct whose fields are its arguments, a Run method, and a row in commands. Run may ask for a context.Context,
// an io.Reader for standard input and a *terminal.Output, through which it prints. A verb that talks to a server embeds target,
// and calls the public client.
//
// Below are connect (that client, set up from flags), settings (flags, variables and the settings file), document (JSON and YAML files),
// definition (what validate, apply, diff, export and import do), suite (attacca test), schema (the JSON Schema of files),
// bench (the workloads of attacca bench) and terminal (safe output).
package cli
