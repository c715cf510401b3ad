// Package upgrades tests this checkout against the real binaries of the last release and of a made-up next one.
package upgrades
