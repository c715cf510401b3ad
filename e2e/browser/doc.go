// Package browser runs the console's tests, in console/tests, against the real binary in Chromium.
package browser
