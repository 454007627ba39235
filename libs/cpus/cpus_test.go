package cpus

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestTheCountFollowsTheContainersLimit(t *testing.T) {
	version2 := func(limit string) fstest.MapFS { return fstest.MapFS{"cpu.max": {Data: []byte(limit + " 100000\n")}} }
	version1 := func(limit string) fstest.MapFS {
		return fstest.MapFS{"cpu/cpu.cfs_quota_us": {Data: []byte(limit + "\n")}, "cpu/cpu.cfs_period_us": {Data: []byte("100000\n")}}
	}
	assert.Equal(t, 8, count(8, fstest.MapFS{}))
	assert.Equal(t, 8, count(8, version2("max")))
	assert.Equal(t, 8, count(8, version1("-1")))
	for limit, want := range map[string]int{"25000": 1, "100000": 1, "150000": 2, "400000": 4, "6400000": 8} {
		assert.Equal(t, want, count(8, version2(limit)), limit)
		assert.Equal(t, want, count(8, version1(limit)), limit)
	}
}
