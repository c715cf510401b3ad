package llm

import (
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/cache"
)

const (
	cacheBytes = 128 << 20
	// A turn holds its text, and the decoded JSON that this was made of.
	bytesPerTextByte, bytesPerTurn = 4, 1024
	// cacheAge is how long a conversation may be idle before it is forgotten, and at most twice that.
	cacheAge = 2 * time.Minute
)

// Cache keeps the turns that can no longer change, so that a chat reads only what is new. A node has one. Nil keeps nothing.
type Cache struct {
	strands *cache.Cache[strandKey, settled]

	mu sync.Mutex
	// agings counts those that are left until all is forgotten. While there are any, a timer is set.
	agings int
}

// NewCache returns an empty one.
func NewCache() *Cache { return &Cache{strands: cache.New[strandKey, settled](cacheBytes)} }

// strandKey names a strand as one chat task sees it. Only reopening a run changes attempts that have settled.
type strandKey struct {
	run               string
	generation, skill int
	chat, ref, role   string
	batch             string
}

// settled is a strand's turns up to the attempt last.
type settled struct {
	last  int
	turns []turn
	bytes int
}

// with takes turns that start with its own.
func (s settled) with(last int, turns []turn) settled {
	for _, t := range turns[len(s.turns):] {
		s.bytes += bytesPerTextByte*t.bytes + bytesPerTurn
	}
	return settled{last, turns, s.bytes}
}

func (c *Cache) get(key strandKey) (known settled) {
	if c != nil {
		known, _ = c.strands.Get(key)
	}
	return known
}

func (c *Cache) put(key strandKey, known settled) {
	if c == nil || known.last == 0 {
		return
	}
	c.strands.Put(key, known, known.bytes+bytesPerTurn)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.agings == 0 {
		time.AfterFunc(cacheAge, c.age)
	}
	c.agings = 2
}

func (c *Cache) age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strands.Age()
	if c.agings--; c.agings > 0 {
		time.AfterFunc(cacheAge, c.age)
	}
}
