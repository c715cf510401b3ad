// Package manual checks that what the Markdown files refer to exists.
package manual
