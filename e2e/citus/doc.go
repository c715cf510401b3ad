// Package citus tests the real binary on the Citus cluster of ATTACCA_TEST_CITUS.
package citus
