package workloads

import (
	"strings"
	"testing"

	"github.com/embedbench/embedbench/embedworkload/harness"
)

func TestValueThatIsWrongOnlySometimes(t *testing.T) {
	calls := 0
	racy := unit(func(int) checksum {
		calls++
		return blank.integer(992 + calls%2)
	})
	j := repeat(racy, func(int) checksum { return blank.integer(992) })
	worker := harness.Worker{Prepare: func(harness.Request) harness.Job {
		return harness.Job{GC: harness.GCAutomatic, Run: func(units int) uint64 { return uint64(j.verify(units, j.run(units))) }}
	}}
	_, err := worker.Serve(harness.Request{Protocol: harness.Protocol, Mode: "cold_start", Units: 3})
	if err == nil || !strings.Contains(err.Error(), "read 993, expected 992") {
		t.Error(err)
	}
}
