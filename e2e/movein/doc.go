// Package movein tests attacca import against Conductor: a real one if ATTACCA_TEST_CONDUCTOR names it, and always a stand-in.
package movein
