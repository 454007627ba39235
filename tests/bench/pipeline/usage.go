package pipeline

import (
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// processes are running programs by their names.
type processes map[localstack.Name]int

// running lists the servers and services that are up.
func (r *rig) running() processes {
	found := processes{}
	for _, name := range slices.Concat(localstack.Servers, localstack.Services) {
		for _, stack := range []*localstack.Stack{r.Servers, r.services} {
			if pid, up := stack.PID(name); up {
				found[name] = pid
			}
		}
	}
	return found
}

// usages is what each program took, with its workers.
type usages map[localstack.Name]measure.Usage

// during measures the processes while work runs.
func (p processes) during(work func() error) (usages, error) {
	meters := map[localstack.Name]*measure.Meter{}
	for name, pid := range p {
		meters[name] = measure.Watch(pid)
	}
	err := work()
	used := usages{}
	for name, meter := range meters {
		used[name] = meter.Stop()
	}
	return used, err
}

func (u usages) cpu(names ...localstack.Name) (sum time.Duration) {
	for _, name := range names {
		sum += u[name].CPU
	}
	return sum
}

// peak adds up peaks that may not have come at one time.
func (u usages) peak(names ...localstack.Name) (sum int64) {
	for _, name := range names {
		sum += u[name].PeakBytes
	}
	return sum
}

var (
	everything = slices.Concat(localstack.Services, localstack.Servers)
	// lean are the services that parse nothing.
	lean = slices.DeleteFunc(slices.Clone(localstack.Services), func(name localstack.Name) bool { return name == classifier || name == ocr })
)
