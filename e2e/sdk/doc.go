// Package sdk runs Conductor's official Java, Python and JavaScript SDKs, unmodified, against the
// real binary. The script named install, in this folder, fetches them.
package sdk
