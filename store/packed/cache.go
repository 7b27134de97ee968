package packed

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"headroom/planner"
)

// Cache keeps recently read tables, and with them their parsed curves.
type Cache struct {
	mu     sync.Mutex
	tables *simplelru.LRU[string, *planner.Table]
	bytes  int
}

const cacheBytes = 256 << 20

// NewCache makes an empty cache.
func NewCache() *Cache {
	c := &Cache{}
	c.tables, _ = simplelru.NewLRU(math.MaxInt, func(_ string, t *planner.Table) { c.bytes -= t.Size() }) // fails only for a size below 1
	return c
}

// Get finds a table by its digest.
func (c *Cache) Get(digest []byte) (*planner.Table, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables.Get(string(digest))
}

// Add keeps a table, in place of the least recently used if there is no room.
func (c *Cache) Add(digest []byte, t *planner.Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables.Contains(string(digest)) {
		return
	}
	c.tables.Add(string(digest), t)
	for c.bytes += t.Size(); c.bytes > cacheBytes && c.tables.Len() > len(planner.Schemas); {
		c.tables.RemoveOldest()
	}
}
