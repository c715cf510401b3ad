package engine

import "sync"

// cache is bounded in bytes. It keeps two generations, and forgets what was not used in either.
type cache[K comparable, V any] struct {
	mu         sync.Mutex
	young, old map[K]cacheEntry[V]
	youngBytes int
	maxBytes   int
}

type cacheEntry[V any] struct {
	value V
	bytes int
}

func newCache[K comparable, V any](maxBytes int) *cache[K, V] {
	return &cache[K, V]{young: map[K]cacheEntry[V]{}, maxBytes: maxBytes}
}

func (c *cache[K, V]) get(key K) (value V, found bool) {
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

func (c *cache[K, V]) put(key K, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store(key, cacheEntry[V]{value, bytes})
}

// resize counts a value anew, if there is one for the key.
func (c *cache[K, V]) resize(key K, size func(V) int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.young[key]
	if !found {
		entry, found = c.old[key]
	}
	if found {
		c.store(key, cacheEntry[V]{entry.value, size(entry.value)})
	}
}

func (c *cache[K, V]) store(key K, entry cacheEntry[V]) {
	c.forget(key)
	if c.youngBytes+entry.bytes > c.maxBytes/2 {
		c.turn()
	}
	c.young[key] = entry
	c.youngBytes += entry.bytes
}

func (c *cache[K, V]) drop(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forget(key)
}

func (c *cache[K, V]) forget(key K) {
	c.youngBytes -= c.young[key].bytes
	delete(c.young, key)
	delete(c.old, key)
}

// age forgets what has not been used since the last call.
func (c *cache[K, V]) age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turn()
}

func (c *cache[K, V]) turn() { c.old, c.young, c.youngBytes = c.young, map[K]cacheEntry[V]{}, 0 }
