// Package release checks what a release promises besides behaviour: that the server builds for other systems,
// and that programs written against the public Go packages still compile.
package release
