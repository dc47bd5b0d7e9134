// Package harness measures a piece of work on behalf of the embedbench runner.
// It speaks the worker protocol, takes turns with other workers on one core, and
// reads the timers and memory counters. It imports no Lua engine: a program
// supplies its work as a [Job] and calls [Worker.Main].
//
// A process serves one request at a time.
package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/startup"
)

// The descriptors that the runner passes, after the three standard ones.
const (
	// replyDescriptor keeps the reply apart from whatever the measured code prints.
	replyDescriptor = 3 + iota
	tokenInDescriptor
	tokenOutDescriptor
	statusDescriptor
)

// A Worker is a program that the runner can measure.
type Worker struct {
	// Side is "candidate" or "reference".
	Side string
	// Describe says what the program was built from.
	Describe func() *Description
	// Prepare makes the job that a request names. It is never timed, and may call [abort.Failf].
	Prepare func(Request) Job
}

// Main serves the requests on standard input.
func (w Worker) Main() { Answer(w.Side, w.Serve) }

// Answer calls serve for each request on standard input, and writes its reply, until one fails. It exits with code
// 2 if it cannot read or write.
func Answer(side string, serve func(Request) (Reply, error)) {
	// Linking the heap profiler turns its sampling on. Only a profile of the whole process leaves it on.
	runtime.MemProfileRate = startup.HeapRate

	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.NewFile(replyDescriptor, "reply"))
	for more := true; more; {
		var req Request
		if err := requests.Decode(&req); err != nil {
			quit(fmt.Errorf("reading the request: %w", err))
		}
		if more = req.Shared && requests.More(); !more {
			requests = nil // Its buffer can be large, and would count as the job's memory.
		}
		reply, err := serve(req)
		if err != nil {
			reply, more = Reply{Error: err.Error()}, false
		}
		reply.Protocol, reply.Side, reply.Workload = Protocol, side, req.Workload
		if err := replies.Encode(reply); err != nil {
			quit(fmt.Errorf("writing the reply: %w", err))
		}
	}
}

func quit(err error) {
	fmt.Fprintf(os.Stderr, "embedworkload: %v\nThis program is started by embedbench, not by hand.\n", err)
	os.Exit(2)
}

// A mode is one way to run a job.
type mode struct {
	run func(Job, Request) Reply
	// spread is set for the modes whose times are compared between processes. See [InStretches].
	spread bool
}

var modes = map[string]mode{
	"sample":            {run: takeSample, spread: true},
	"trial":             {run: takeTrial, spread: true},
	"long":              {run: takeLongSample, spread: true},
	"long_heap_profile": {run: profileLongHeap},
	"cpu_profile":       {run: profileCPU, spread: true},
	"heap_profile":      {run: profileHeap},
	"peak_profile":      {run: profilePeak},
	"leaks":             {run: countLeaks},
	"heap_readings":     {run: readHeaps},
	"coverage":          {run: traceCoverage},
	"batches":           {run: runBatches},
	"cold_start":        {run: firstResult},
	"transcript":        {run: transcribe},
}

// Serve carries out one request.
func (w Worker) Serve(req Request) (reply Reply, err error) {
	defer abort.Catch(&err)
	if req.Protocol != Protocol {
		return Reply{}, fmt.Errorf("this worker speaks suite protocol %d, not %d", Protocol, req.Protocol)
	}
	if req.Mode == "describe" {
		return Reply{Description: w.Describe()}, nil
	}
	if req.Mode == "set_up_profile" { // It has no place in modes, as it must enclose Prepare.
		return ProfileSetUp(req, func() {
			job := w.Prepare(req)
			defer job.GC.Apply()()
			job.setUp(req)
		})
	}
	mode, ok := modes[req.Mode]
	if !ok {
		return Reply{}, fmt.Errorf("unknown mode %q", req.Mode)
	}
	if req.Units < 1 || req.Warmup < 0 || req.ExtraUnits < 0 {
		return Reply{}, errors.New("units must be positive")
	}
	spreading, laneOptions.pin, laneOptions.waitClock = mode.spread, req.Pin, req.WaitClock
	defer func() { spreading = false }()

	job := w.Prepare(req)
	reply = mode.run(job, req)
	reply.GCMode = job.GC
	if job.Complete != nil {
		job.Complete(&reply)
	}
	return reply, nil
}

func transcribe(job Job, req Request) Reply {
	if job.Transcribe == nil {
		abort.Failf("only scripts have a transcript")
	}
	reply := Reply{Units: req.Units}
	reply.Transcript, reply.Checksum = job.Transcribe(req.Units)
	return reply
}
