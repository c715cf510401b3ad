// Package files tests the files of runs in each place that keeps them: the data folder, PostgreSQL, and an S3 server that it starts.
package files
