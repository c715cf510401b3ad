// Package wide times each feature of the real server through each interface that users call. bench/README.md describes the method.
package wide
