// Command embedworkload is embedbench's worker. It links one GopherLua engine,
// serves one request and exits. docs/protocol.md describes the exchange.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
)

// replyDescriptor keeps the reply apart from whatever the engine prints.
const replyDescriptor = 3

func main() {
	// Linking the heap profiler turns its sampling on.
	runtime.MemProfileRate = 0

	var req request
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		quit(fmt.Errorf("reading the request: %w", err))
	}
	answer, err := serve(req)
	if err != nil {
		answer = reply{Error: err.Error()}
	}
	answer.Protocol, answer.Side, answer.Workload = suiteProtocol, side, req.Workload
	if err := json.NewEncoder(os.NewFile(replyDescriptor, "reply")).Encode(answer); err != nil {
		quit(fmt.Errorf("writing the reply: %w", err))
	}
}

func quit(err error) {
	fmt.Fprintf(os.Stderr, "embedworkload: %v\nThis program is started by embedbench, not by hand.\n", err)
	os.Exit(2)
}

// modes are the ways to run a workload.
var modes = map[string]func(workload, job, request) reply{
	"sample":       takeSample,
	"leaks":        countLeaks,
	"batches":      runBatches,
	"cold_start":   firstResult,
	"cpu_profile":  profileCPU,
	"heap_profile": profileHeap,
	"transcript":   transcribe,
}

func serve(req request) (answer reply, err error) {
	defer catchFailure(&err)
	if req.Protocol != suiteProtocol {
		return reply{}, fmt.Errorf("this worker speaks suite protocol %d, not %d", suiteProtocol, req.Protocol)
	}
	if req.Mode == "describe" {
		return reply{Description: describe()}, nil
	}
	mode, ok := modes[req.Mode]
	if !ok {
		return reply{}, fmt.Errorf("unknown mode %q", req.Mode)
	}
	if req.Units < 1 || req.Warmup < 0 || req.ExtraUnits < 0 {
		return reply{}, errors.New("units must be positive")
	}
	w, ok := workloads[req.Workload]
	if req.Script != "" {
		w, ok = userScript(req.Script), true
	}
	if !ok {
		return reply{}, fmt.Errorf("unknown workload %q", req.Workload)
	}
	if missing := missingAPI(w.needs, req.Profile); missing != "" {
		return reply{}, fmt.Errorf("the engine has no %s", missing)
	}
	if req.Mode == "sample" || req.Mode == "cpu_profile" {
		defer w.steady()()
	}
	j := w.prepare(newHost(req.Profile, req.Program))
	answer = mode(w, j, req)
	answer.GCMode = w.gc
	if j.script != nil {
		answer.Files = j.script.files
	}
	return answer, nil
}
