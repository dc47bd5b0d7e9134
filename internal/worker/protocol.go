// Package worker runs one worker process within limits. docs/protocol.md
// describes the exchange.
package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/side"
)

// A Mode is what a worker is asked to do.
type Mode string

// The modes.
const (
	Describe    Mode = "describe"
	Sample      Mode = "sample"
	Leaks       Mode = "leaks"
	Batches     Mode = "batches"
	ColdStart   Mode = "cold_start"
	CPUProfile  Mode = "cpu_profile"
	HeapProfile Mode = "heap_profile"
	Transcript  Mode = "transcript"
)

// A Request says how to run a workload.
type Request struct {
	Mode  Mode `json:"mode"`
	Units int  `json:"units,omitempty"`
	// MaxUnits bounds a growing batch, and is the total of a CPU profile.
	MaxUnits   int `json:"max_units,omitempty"`
	Warmup     int `json:"warmup,omitempty"`
	ExtraUnits int `json:"extra_units,omitempty"`
	// Output is the file for a profile.
	Output string `json:"output,omitempty"`
}

type wireRequest struct {
	Request
	Protocol int    `json:"protocol"`
	Workload string `json:"workload,omitempty"`
	Profile  string `json:"profile,omitempty"`
	Program  string `json:"program,omitempty"`
	Script   string `json:"script,omitempty"`
}

// A Reply is a worker's answer. The mode decides which fields it has.
type Reply struct {
	Protocol    int          `json:"protocol"`
	Side        side.Side    `json:"side"`
	Workload    string       `json:"workload"`
	Error       string       `json:"error"`
	Description *Description `json:"description"`

	GCMode        catalog.GCMode    `json:"gc_mode"`
	Units         int               `json:"units"`
	Checksum      uint64            `json:"checksum,string"`
	WallNS        int64             `json:"wall_ns"`
	WaitNS        int64             `json:"wait_ns"`
	Bytes         int64             `json:"bytes"`
	Allocs        int64             `json:"allocs"`
	LiveBytes     int64             `json:"live_bytes"`
	LiveObjects   int64             `json:"live_objects"`
	Batches       []Batch           `json:"batches"`
	FirstResultAt int64             `json:"first_result_at"`
	Transcript    string            `json:"transcript"`
	Files         map[string]string `json:"files"`

	// Started and CPU are the runner's own observations of the process.
	Started time.Time     `json:"-"`
	CPU     time.Duration `json:"-"`
}

// A Batch has the raw totals of one of many intervals in a process.
type Batch struct {
	WallNS int64 `json:"wall_ns"`
	Bytes  int64 `json:"bytes"`
	Allocs int64 `json:"allocs"`
}

// Impossible reports whether a total is negative.
func (b Batch) Impossible() bool { return min(b.WallNS, b.Bytes, b.Allocs) < 0 }

// A Description is what a worker says of itself.
type Description struct {
	SourceDigest  string `json:"source_digest"`
	EnginePackage string `json:"engine_package"`
	// EngineDigest is the content that `build` bound the worker to, if it did.
	EngineDigest       string            `json:"engine_digest"`
	MissingForWorkload map[string]string `json:"missing_for_workload"`
	MissingForProfile  map[string]string `json:"missing_for_profile"`
}

// Missing names the API that the engine lacks for a workload, if any.
func (d Description) Missing(w catalog.Workload) string {
	if missing := d.MissingForWorkload[w.Base]; missing != "" {
		return missing
	}
	return d.MissingForProfile[w.Profile]
}

// parseReply accepts only an answer to the very request that was made.
func parseReply(text []byte, w catalog.Workload, req Request) (Reply, error) {
	var reply Reply
	if err := json.Unmarshal(text, &reply); err != nil {
		return Reply{}, fmt.Errorf("its reply %q is not that of a worker: %w", text[:min(len(text), 80)], err)
	}
	switch {
	case reply.Protocol != catalog.SuiteProtocol:
		return Reply{}, fmt.Errorf("it speaks suite protocol %d, not %d; build it again with this embedbench", reply.Protocol, catalog.SuiteProtocol)
	case reply.Error != "":
		return Reply{}, errors.New(reply.Error[:min(len(reply.Error), logTail)])
	case req.Mode == Describe && reply.Description == nil:
		return Reply{}, errors.New("it does not describe itself")
	case req.Mode == Describe:
		return reply, nil
	case reply.Workload != w.Base:
		return Reply{}, fmt.Errorf("it answered for the workload %q", reply.Workload)
	case req.Mode != Batches && reply.Units != req.Units:
		return Reply{}, fmt.Errorf("it ran %d units, not %d", reply.Units, req.Units)
	case min(reply.WallNS, reply.WaitNS, reply.Bytes, reply.Allocs) < 0 || slices.ContainsFunc(reply.Batches, Batch.Impossible):
		return Reply{}, errors.New("it reported a negative total")
	case req.Mode == Sample && reply.WallNS == 0, req.Mode == Batches && len(reply.Batches) == 0:
		return Reply{}, errors.New("it reported no time")
	}
	return reply, w.Verify(reply.GCMode, reply.Units, reply.Checksum)
}
