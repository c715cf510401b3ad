// Package shipping builds and runs the image, and renders the Helm chart.
package shipping
