// Package worker runs worker processes within limits, alone or taking turns, and
// checks their replies. docs/protocol.md describes the exchange.
package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/workload"
)

// A Mode is what a worker is asked to do.
type Mode string

// The modes. docs/protocol.md describes each.
const (
	Describe        Mode = "describe"
	List            Mode = "list"
	Sample          Mode = "sample"
	Try             Mode = "trial"
	Long            Mode = "long"
	LongHeapProfile Mode = "long_heap_profile"
	Leaks           Mode = "leaks"
	HeapReadings    Mode = "heap_readings"
	Cover           Mode = "coverage"
	Batches         Mode = "batches"
	ColdStart       Mode = "cold_start"
	CPUProfile      Mode = "cpu_profile"
	HeapProfile     Mode = "heap_profile"
	SetUpProfile    Mode = "set_up_profile"
	PeakProfile     Mode = "peak_profile"
	Transcript      Mode = "transcript"
)

// A Request says how to run a workload.
type Request struct {
	Mode Mode `json:"mode"`
	// Units is the size of a measured batch, and Warmup that of the batch before it.
	Units  int `json:"units,omitempty"`
	Warmup int `json:"warmup,omitempty"`
	// Gaps are the units to run before each reading of mode HeapReadings.
	Gaps []int `json:"gaps,omitempty"`
	// MaxUnits bounds a growing batch, and is the total of a long run.
	MaxUnits int `json:"max_units,omitempty"`
	// Span is the target length of a trial's last batch, or the time limit of a long run, where 0 means no limit.
	Span time.Duration `json:"span_ns,omitempty"`
	// Shared is set if the process serves several workloads. The worker then reports its interval's CPU time.
	Shared bool `json:"shared,omitempty"`
	// CountsLeaks asks a long run for its LongLeftovers. A Go benchmark cannot give them.
	CountsLeaks bool `json:"counts_leaks,omitempty"`
	// ListsFiles asks for the Accesses of a script or a Go benchmark. Noting them slows it.
	ListsFiles bool `json:"lists_files,omitempty"`
	// ExtraUnits add to the time but not to the unit count: a planted slowdown of known size.
	ExtraUnits int `json:"extra_units,omitempty"`
	// Garbage is how many bytes to allocate and drop just before the interval.
	Garbage int `json:"garbage,omitempty"`
	// Brief cuts mode Batches to a fifth of its usual time, and mode Cover to at most a second.
	Brief bool `json:"brief,omitempty"`
	// Output is the file for a profile.
	Output string `json:"output,omitempty"`
	// WaitClock asks the worker to tell how long it waited for a core.
	WaitClock bool `json:"wait_clock,omitempty"`
	// Pin has each state of a parallel workload stay on a core of its own.
	Pin bool `json:"pin,omitempty"`
}

func (r Request) isLong() bool {
	return r.Mode == Long || r.Mode == CPUProfile || r.Mode == LongHeapProfile || r.Mode == PeakProfile
}

// profilesProcess reports whether the worker must profile itself from its start, before it can read the request.
func (r Request) profilesProcess() bool { return r.Mode == SetUpProfile || r.Mode == PeakProfile }

// ErrNoBenchmark is in the error for a Go benchmark that its process did not have.
var ErrNoBenchmark = errors.New("there is no such benchmark")

// A WorkloadError means that the work gave a wrong result, raised an error or panicked: the machine is not at fault.
type WorkloadError struct{ error }

// A wireRequest is all that a worker reads.
type wireRequest struct {
	Request
	Protocol int            `json:"protocol"`
	Workload string         `json:"workload,omitempty"`
	Profile  string         `json:"profile,omitempty"`
	Program  string         `json:"program,omitempty"`
	Script   string         `json:"script,omitempty"`
	Hosting  hosting        `json:"hosting,omitzero"`
	Earlier  map[string]int `json:"earlier,omitempty"`
	Seat     *seat          `json:"seat,omitempty"`
}

// hosting is a workload.Hosting with the inputs' values in place of their digests.
type hosting struct {
	workload.Hosting
	Globals map[string]json.RawMessage `json:"globals,omitempty"`
	Args    []json.RawMessage          `json:"args,omitempty"`
}

func hostingOf(w workload.Workload) hosting {
	h := hosting{Hosting: w.Hosting, Globals: map[string]json.RawMessage{}}
	for _, global := range w.Hosting.Globals {
		h.Globals[global.Name] = global.Value
	}
	for _, arg := range w.Hosting.Args {
		h.Args = append(h.Args, arg.Value)
	}
	return h
}

// A seat is one worker's place in a ring.
type seat struct {
	Index         int `json:"index"`
	Turns         int `json:"turns"`
	MoveCodeEvery int `json:"move_code_every,omitempty"`
}

// A Reply is a worker's answer. The mode decides which fields it has.
type Reply struct {
	Protocol    int          `json:"protocol"`
	Side        side.Side    `json:"side"`
	Workload    string       `json:"workload"`
	Error       string       `json:"error"`
	Description *Description `json:"description"`

	// Memory is set in mode PeakProfile.
	Memory metric.Memory `json:"memory"`

	GCMode   workload.GCMode `json:"gc_mode"`
	Units    int             `json:"units"`
	Checksum uint64          `json:"checksum,string"`
	// TotalUnits is how many a long run did, and TotalChecksum covers them all. Units and Checksum are of its last batch.
	TotalUnits    int    `json:"total_units"`
	TotalChecksum uint64 `json:"total_checksum,string"`
	// Totals has the CPU time of the whole process, unless the worker gave its own.
	metric.Totals
	// Unseen is as in evidence.Sample.
	Unseen    float64          `json:"unseen"`
	Trial     Trial            `json:"trial"`
	Leftovers metric.Leftovers `json:"leftovers"`
	Batches   []evidence.Batch `json:"batches"`
	Coverage  Coverage         `json:"coverage"`
	// LongLeftovers are those of a whole long run, if the request asked for them.
	LongLeftovers *metric.Leftovers `json:"long_leftovers"`
	// Readings has the growth of the live heap since the first reading, after each of the request's Gaps.
	Readings []metric.Leftovers `json:"readings"`
	// FirstResultAt is in Unix nanoseconds.
	FirstResultAt int64 `json:"first_result_at"`
	// Transcript is what a script printed and returned, and Files the SHA-256 of what it loaded.
	Transcript string            `json:"transcript"`
	Files      map[string]string `json:"files"`
	// ChangesInputs is set if a script has changed its globals or arguments.
	ChangesInputs bool `json:"changes_inputs"`
	// Benchmarks answer List. Reported has a benchmark's own metrics, by unit.
	Benchmarks []Benchmark        `json:"benchmarks"`
	Reported   map[string]float64 `json:"reported"`

	// NoBenchmark is set if the test binary never reached a benchmark of the requested name.
	NoBenchmark bool `json:"no_benchmark"`

	// Accessed has the lines that Accesses is read from, if the request asked for them.
	Accessed []string `json:"accessed"`
	Accesses Accesses `json:"-"`
	// Printed is what the process wrote to its standard output and error.
	Printed Printed `json:"-"`
	// Started is when the runner started the process.
	Started time.Time `json:"-"`
}

// Coverage has the sorted indexes of the engine's functions that ran in a workload's set-up and in its timed units.
type Coverage struct {
	SetUp []int `json:"set_up"`
	Timed []int `json:"timed"`
	// Partial is set if the units were abandoned at a deadline.
	Partial bool `json:"partial"`
}

// Runs reports whether the function with this index ran in the timed units, and whether it ran in set-up.
func (c Coverage) Runs(number int) (timed, setUp bool) {
	_, timed = slices.BinarySearch(c.Timed, number)
	_, setUp = slices.BinarySearch(c.SetUp, number)
	return timed, setUp
}

// A Benchmark is a Go benchmark after one iteration.
type Benchmark struct {
	Name    string `json:"name"`
	Failed  bool   `json:"failed"`
	Skipped bool   `json:"skipped"`
	// Parallel is set if it calls RunParallel. Took is the time of its one iteration.
	Parallel bool          `json:"parallel"`
	Took     time.Duration `json:"took_ns"`
}

// A Trial has the measurements from which the runner sizes a workload's samples. See docs/protocol.md.
type Trial struct {
	SetUp      time.Duration `json:"set_up_ns"`
	Fixed      time.Duration `json:"fixed_ns"`
	Timed      time.Duration `json:"timed_ns"`
	Asleep     time.Duration `json:"asleep_ns"`
	Untimed    time.Duration `json:"untimed_ns"`
	LiveBytes  int64         `json:"live_bytes"`
	Collection time.Duration `json:"collection_ns"`
	NoUnitEnds bool          `json:"no_unit_ends"`
	Goroutines bool          `json:"goroutines"`
	Spawns     bool          `json:"spawns"`
	Ticks      bool          `json:"ticks"`
}

// A Description is what a worker says of itself.
type Description struct {
	// SourceDigest is the hash of the worker's own source.
	SourceDigest  string `json:"source_digest"`
	EnginePackage string `json:"engine_package"`
	// EngineDigest is the hash of the engine's source if `embedbench build` made the worker, and otherwise empty.
	EngineDigest string `json:"engine_digest"`
	// LinkerFlags are the user's own, in hexadecimal.
	LinkerFlags string `json:"linker_flags"`
	// MissingForWorkload and MissingForProfile name the API that the engine lacks.
	MissingForWorkload map[string]string `json:"missing_for_workload"`
	MissingForProfile  map[string]string `json:"missing_for_profile"`
}

// Missing names the API that the engine lacks for a workload, if any.
func (d Description) Missing(w workload.Workload) string {
	if missing := d.MissingForWorkload[w.Base]; missing != "" {
		return missing
	}
	return d.MissingForProfile[w.Profile]
}

// parseReply decodes a reply, and checks that it is a plausible answer to req with the right checksum.
func parseReply(text []byte, w workload.Workload, req Request) (Reply, error) {
	const rebuild = "build it again with this embedbench"
	var reply Reply
	if err := json.Unmarshal(text, &reply); err != nil {
		return Reply{}, fmt.Errorf("its reply %q is not that of a worker: %w", text[:min(len(text), 80)], err)
	}
	switch {
	case reply.Protocol != evidence.SuiteProtocol:
		return Reply{}, fmt.Errorf("it speaks suite protocol %d, not %d; %s", reply.Protocol, evidence.SuiteProtocol, rebuild)
	case reply.Error != "":
		return Reply{}, WorkloadError{errors.New(reply.Error[:min(len(reply.Error), logTail)])}
	case reply.NoBenchmark:
		return Reply{}, ErrNoBenchmark
	case req.Mode == Describe && reply.Description == nil:
		return Reply{}, errors.New("it does not describe itself")
	case req.Mode == Describe || req.Mode == List || req.Mode == Cover || req.profilesProcess():
		return reply, nil
	case reply.Workload != w.Base:
		return Reply{}, fmt.Errorf("it answered for the workload %q", reply.Workload)
	case req.isLong() && (reply.TotalUnits < 1 || reply.TotalUnits > req.MaxUnits || req.Span == 0 && reply.TotalUnits < req.MaxUnits):
		return Reply{}, fmt.Errorf("it ran %d units, not %d", reply.TotalUnits, req.MaxUnits)
	case req.MaxUnits == 0 && reply.Units != req.Units:
		return Reply{}, fmt.Errorf("it ran %d units, not %d", reply.Units, req.Units)
	case len(reply.Readings) != len(req.Gaps):
		return Reply{}, fmt.Errorf("it read the heap %d times, not %d", len(reply.Readings), len(req.Gaps))
	case reply.Impossible() || slices.ContainsFunc(reply.Batches, evidence.Batch.Impossible):
		return Reply{}, errors.New("it reported a negative total")
	case (req.Mode == Sample || req.Mode == Long) && reply.WallNS == 0, req.Mode == Batches && len(reply.Batches) == 0,
		req.Mode == Try && reply.Trial.Timed <= 0:
		return Reply{}, errors.New("it reported no time")
	case (req.Mode == Sample && !req.Shared || req.Mode == Long || req.Mode == Batches) && reply.PeakRSS == 0:
		return Reply{}, errors.New("it reported no peak memory; " + rebuild)
	}
	return reply, catalog.Verify(w, reply.GCMode, reply.Units, reply.Checksum)
}
