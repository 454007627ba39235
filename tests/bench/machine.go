package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// describeMachine leaves out what the kernel does not tell.
func describeMachine(cores int) string {
	about := fmt.Sprintf("Measured with %s on %d cores (%s)", runtime.Version(), cores, runtime.GOARCH)
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return about + "."
	}
	if processors, err := proc.CPUInfo(); err == nil && len(processors) > 0 {
		first := processors[0]
		// These decide how fast the models run.
		units := slices.DeleteFunc([]string{"avx2", "avx512f", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8"},
			func(unit string) bool { return !slices.Contains(first.Flags, unit) })
		about += fmt.Sprintf(" of %s (%s)", first.ModelName, strings.Join(append([]string{"family " + first.CPUFamily}, units...), ", "))
	}
	if memory, err := proc.Meminfo(); err == nil && memory.MemTotalBytes != nil {
		about += fmt.Sprintf(", with %.0f GB of memory", float64(*memory.MemTotalBytes)/(1<<30))
	}
	if load, err := proc.LoadAvg(); err == nil {
		about += fmt.Sprintf(". The load average was %.1f at the start", load.Load1)
	}
	return about + "."
}
