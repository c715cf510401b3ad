package script

import (
	"container/list"
	"sync"
)

// entryOverheadBytes stands for an entry's fixed cost, so that tiny sources count.
const entryOverheadBytes = 256

// cache remembers something about the most recently used programs.
type cache[V any] struct {
	mu        sync.Mutex
	freeBytes int
	entries   map[program]*list.Element
	byUse     list.List
	maxBytes  int
}

type cacheEntry[V any] struct {
	key   program
	value V
	bytes int
}

func newCache[V any](maxBytes int) *cache[V] {
	return &cache[V]{maxBytes: maxBytes, freeBytes: maxBytes, entries: map[program]*list.Element{}}
}

func (c *cache[V]) get(key program) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.entries[key]
	if !ok {
		return value, false
	}
	c.byUse.MoveToFront(element)
	return element.Value.(cacheEntry[V]).value, true
}

func (c *cache[V]) put(key program, value V, valueBytes int) {
	bytes := entryOverheadBytes + len(key.source) + valueBytes
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes > c.maxBytes || c.entries[key] != nil {
		return
	}
	for c.freeBytes < bytes {
		oldest := c.byUse.Remove(c.byUse.Back()).(cacheEntry[V])
		delete(c.entries, oldest.key)
		c.freeBytes += oldest.bytes
	}
	c.entries[key] = c.byUse.PushFront(cacheEntry[V]{key, value, bytes})
	c.freeBytes -= bytes
}
