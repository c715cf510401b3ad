// Package cache keeps recently used values, up to a number of bytes.
package cache

import (
	"sync"
	"sync/atomic"
)

// Cache keeps two generations of half its bytes each, and forgets what was used in neither. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu         sync.Mutex
	young, old map[K]sized[V]
	youngBytes int
	maxBytes   int
	group      *group
}

// group counts the young generations of the caches that share a bound: their bytes, and how many are not empty.
type group struct{ bytes, users atomic.Int64 }

type sized[V any] struct {
	value V
	bytes int
}

// New returns an empty cache.
func New[K comparable, V any](maxBytes int) *Cache[K, V] {
	return &Cache[K, V]{young: map[K]sized[V]{}, maxBytes: maxBytes, group: new(group)}
}

// ShareWith has an unused cache count toward another's bound. When that is reached, those that hold more than an equal part give way.
func (c *Cache[K, V]) ShareWith(other *Cache[K, V]) { c.group = other.group }

func (c *Cache[K, V]) count(bytes int) {
	before := c.youngBytes
	c.youngBytes += bytes
	c.group.bytes.Add(int64(bytes))
	if before == 0 || c.youngBytes == 0 {
		c.group.users.Add(int64(min(c.youngBytes, 1) - min(before, 1)))
	}
}

// Get returns the value of a key, and counts that as a use.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.young[key]
	if !found {
		if entry, found = c.old[key]; found {
			c.store(key, entry)
		}
	}
	return entry.value, found
}

// Put adds or replaces a value of so many bytes. It keeps even one that is larger than the bound, for a while.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store(key, sized[V]{value, bytes})
}

// Resize counts a value anew, if there is one for the key.
func (c *Cache[K, V]) Resize(key K, size func(V) int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.young[key]
	if !found {
		entry, found = c.old[key]
	}
	if found {
		c.store(key, sized[V]{entry.value, size(entry.value)})
	}
}

func (c *Cache[K, V]) store(key K, entry sized[V]) {
	c.forget(key)
	if half := c.maxBytes / 2; int(c.group.bytes.Load())+entry.bytes > half && c.youngBytes+entry.bytes > half/int(max(c.group.users.Load(), 1)) {
		c.rotate()
	}
	c.young[key] = entry
	c.count(entry.bytes)
}

// Drop forgets a key.
func (c *Cache[K, V]) Drop(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forget(key)
}

func (c *Cache[K, V]) forget(key K) {
	c.count(-c.young[key].bytes)
	delete(c.young, key)
	delete(c.old, key)
}

// Age forgets what has not been used since the last call.
func (c *Cache[K, V]) Age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rotate()
}

func (c *Cache[K, V]) rotate() {
	c.old, c.young = c.young, map[K]sized[V]{}
	c.count(-c.youngBytes)
}
