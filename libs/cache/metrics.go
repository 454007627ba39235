package cache

import "github.com/prometheus/client_golang/prometheus"

type metrics struct {
	lookups *prometheus.CounterVec
	errors  prometheus.Counter
}

func newMetrics() metrics {
	return metrics{
		lookups: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "docmesh_cache_lookups_total", Help: "Looks for something that spares work, by cache and result.",
		}, []string{"cache", "result"}),
		errors: prometheus.NewCounter(prometheus.CounterOpts{Name: "docmesh_redis_errors_total", Help: "Calls to Redis that failed."}),
	}
}

// ExportMetrics adds the cache's metrics to registry.
func (c *Cache) ExportMetrics(registry prometheus.Registerer) {
	registry.MustRegister(c.metrics.lookups, c.metrics.errors)
}

// Kind names a cache in metrics.
type Kind string

// The caches: two in Redis, a replica's copies of files, and the finished results in PostgreSQL.
const (
	KindFile   Kind = "file"
	KindPage   Kind = "page"
	KindDisk   Kind = "disk"
	KindResult Kind = "result"
)

// CountLookup counts a look into a cache. The shelves count their own.
func (c *Cache) CountLookup(kind Kind, hit bool) {
	result := "miss"
	if hit {
		result = "hit"
	}
	c.metrics.lookups.WithLabelValues(string(kind), result).Inc()
}

// CountLookup is that of the shelf's cache.
func (s *FileShelf) CountLookup(kind Kind, hit bool) { s.cache.CountLookup(kind, hit) }
