// Package wake wakes a goroutine without waiting for it.
package wake

// Up sends on a channel unless that would block. With a capacity of 1, the channel remembers one wake-up.
func Up(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
