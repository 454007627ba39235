package reader

import (
	"runtime"
	"runtime/debug"
)

// frugalMalloc keeps glibc from holding on to what native code has freed. It would otherwise keep a
// heap for each thread that the worker's goroutine has run on, and blocks the size of a page's picture.
var frugalMalloc = []string{"MALLOC_ARENA_MAX=1", "MALLOC_MMAP_THRESHOLD_=4194304", "MALLOC_TRIM_THRESHOLD_=8388608"}

// spareMemory keeps the pictures of one page from lying beside those of the next, until done is
// called. They hold no pointers, so the extra collections cost little.
func spareMemory() (done func()) {
	// A smaller heap is kept for the next file, since fresh memory is slow.
	const kept = 20 << 20
	usual := debug.SetGCPercent(25)
	return func() {
		debug.SetGCPercent(usual)
		var heap runtime.MemStats
		if runtime.ReadMemStats(&heap); heap.HeapSys-heap.HeapReleased > kept {
			debug.FreeOSMemory()
		}
	}
}
