// Command embedworkload is embedbench's worker. It links one GopherLua engine,
// serves its requests and exits. docs/protocol.md describes the exchange.
package main

import (
	"github.com/embedbench/embedbench/embedworkload/harness"
	"github.com/embedbench/embedbench/embedworkload/workloads"
)

func main() {
	harness.Worker{Side: side, Describe: describe, Prepare: workloads.Prepare}.Main()
}
