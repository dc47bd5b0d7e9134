package harness

import (
	"encoding/json"
	"time"
)

// Protocol is the version of the workloads and of the exchange with the runner.
// docs/protocol.md describes the exchange.
const Protocol = 5

// A Request is one thing that a worker process is asked to do.
type Request struct {
	Protocol int `json:"protocol"`
	// Mode is "describe", "list", "set_up_profile", or a key of modes.
	Mode string `json:"mode"`

	// Workload names a built-in workload or a Go benchmark. Program is its Lua source, if it has any.
	Workload string `json:"workload"`
	Program  string `json:"program"`
	// Script, if set, is a Lua file in the working folder that takes the place of Workload.
	Script  string  `json:"script"`
	Hosting Hosting `json:"hosting"`
	// Profile names a set of state options. Empty is the engine's defaults.
	Profile string `json:"profile"`

	// Units is the size of a measured batch, and Warmup that of the batch before it.
	Units  int `json:"units"`
	Warmup int `json:"warmup"`
	// Gaps are the units to run before each reading of mode "heap_readings".
	Gaps []int `json:"gaps"`
	// MaxUnits bounds a growing batch, and is the total of a long run.
	MaxUnits int `json:"max_units"`
	// Span is the target length of a trial's last batch, or the time limit of a long run, where 0 means no limit.
	Span time.Duration `json:"span_ns"`
	// Earlier are the Go benchmarks that run before Workload, with the iterations of each.
	Earlier map[string]int `json:"earlier"`
	// Shared is set if the process serves other workloads too. A sample then gives the CPU time of its interval.
	Shared bool `json:"shared"`
	// ExtraUnits are timed but not counted: a planted slowdown of known size.
	ExtraUnits int `json:"extra_units"`
	// Garbage is how many bytes to allocate and drop just before the interval.
	Garbage int `json:"garbage"`
	// Brief cuts mode "batches" to a fifth of its usual time, and mode "coverage" to at most a second.
	Brief bool `json:"brief"`
	// CountsLeaks asks a long run for its LongLeftovers.
	CountsLeaks bool `json:"counts_leaks"`
	// ListsFiles asks which files a script opens.
	ListsFiles bool `json:"lists_files"`
	// Output is the file that a profile goes to.
	Output string `json:"output"`

	// Seat is the worker's place in a ring of workers that take turns, or nil if it runs alone.
	Seat *Seat `json:"seat"`
	// WaitClock asks the worker to tell how long it waited for a core.
	WaitClock bool `json:"wait_clock"`
	// Pin has each lane of [InParallel] stay on a core of its own.
	Pin bool `json:"pin"`
}

// Hosting is what a script gets from the program that would embed it.
type Hosting struct {
	// Globals and Args are JSON values.
	Globals map[string]json.RawMessage `json:"globals"`
	Args    []json.RawMessage          `json:"args"`
	// Preludes are Lua files that run before the script.
	Preludes []string `json:"preludes"`
	// Call, if set, names the function that a unit calls.
	Call       string `json:"call"`
	Context    bool   `json:"context"`
	FreshState bool   `json:"fresh_state"`
	// RestoreInputs has the globals and arguments put back as they were before each unit.
	RestoreInputs bool `json:"restore_inputs"`
}

// A Seat is one worker's place in a ring.
type Seat struct {
	// Index counts from 0. Seat 0 has the first turn.
	Index int `json:"index"`
	// Turns is how many turns the measured interval is cut into. With 0, the workers
	// start together and the system's scheduler alternates them.
	Turns int `json:"turns"`
	// MoveCodeEvery is the number of turns after which the worker moves its code in physical memory, or 0 for never.
	MoveCodeEvery int `json:"move_code_every"`
}

// A Reply answers a Request. The mode decides which fields are set.
// Amounts are raw totals for all units, in nanoseconds, bytes or objects.
type Reply struct {
	Protocol int    `json:"protocol"`
	Side     string `json:"side"`
	Workload string `json:"workload,omitempty"`
	// Error, if set, is why the request failed. The fields after it are then empty.
	Error       string       `json:"error,omitempty"`
	Description *Description `json:"description,omitempty"`

	GCMode   GCMode `json:"gc_mode,omitempty"`
	Units    int    `json:"units,omitempty"`
	Checksum uint64 `json:"checksum,string"`
	// TotalUnits is how many a long run did, and TotalChecksum covers them all. Units and Checksum are of its last batch.
	TotalUnits    int    `json:"total_units,omitempty"`
	TotalChecksum uint64 `json:"total_checksum,omitempty,string"`
	// CPUNS is set if only that much of the process's CPU time belongs to the request.
	CPUNS int64 `json:"cpu_ns,omitempty"`
	// WallNS adds up the worker's own turns. WaitNS is the part of that spent waiting for a core.
	WallNS int64  `json:"wall_ns,omitempty"`
	WaitNS int64  `json:"wait_ns,omitempty"`
	Bytes  uint64 `json:"bytes,omitempty"`
	Allocs uint64 `json:"allocs,omitempty"`
	// UntimedNS is the CPU time that does not count as the process's, such as that with the timer stopped.
	UntimedNS int64 `json:"untimed_cpu_ns,omitempty"`
	// Unseen is the share of the contention in [InParallel] that the machine may have hidden.
	Unseen float64 `json:"unseen,omitempty"`
	// TimedCPU is the CPU time while the timer ran.
	TimedCPU time.Duration `json:"-"`
	// RetainedBytes is how much the live heap grew. It can be negative.
	RetainedBytes int64 `json:"retained_bytes,omitempty"`
	// PeakRSS is the most memory that the process has had resident, without its code.
	PeakRSS   int64     `json:"peak_rss,omitempty"`
	Leftovers Leftovers `json:"leftovers,omitzero"`
	Batches   []Batch   `json:"batches,omitempty"`
	// LongLeftovers are those of a whole long run. A job with Restarts set has none.
	LongLeftovers *Leftovers `json:"long_leftovers,omitempty"`
	// Readings has the growth of the live heap since the first reading, after each of the request's Gaps.
	Readings []Leftovers `json:"readings,omitempty"`
	// FirstResultAt is in Unix nanoseconds.
	FirstResultAt int64 `json:"first_result_at,omitempty"`

	Coverage Coverage `json:"coverage,omitzero"`
	Trial    Trial    `json:"trial,omitzero"`
	Memory   Memory   `json:"memory,omitzero"`

	// Transcript is what a script printed and returned.
	Transcript string `json:"transcript,omitempty"`
	// Files has the SHA-256 of a script and of each file that it loaded.
	Files map[string]string `json:"files,omitempty"`
	// Accessed has a line for each file that a script opened and each command that it ran, as "open NAME" or "run COMMAND".
	Accessed []string `json:"accessed,omitempty"`
	// ChangesInputs is set if a script has changed its globals or arguments.
	ChangesInputs bool `json:"changes_inputs,omitempty"`

	// Benchmarks are those that a pattern selects, in their order.
	Benchmarks []Benchmark `json:"benchmarks,omitempty"`
	// NoBenchmark is set if the test binary never reached a benchmark of the requested name.
	NoBenchmark bool `json:"no_benchmark,omitempty"`
	// Reported has the values of a benchmark's ReportMetric calls, by unit.
	Reported map[string]float64 `json:"reported,omitempty"`
}

// A Benchmark is a Go benchmark without sub-benchmarks, after one iteration.
type Benchmark struct {
	Name    string `json:"name"`
	Failed  bool   `json:"failed,omitempty"`
	Skipped bool   `json:"skipped,omitempty"`
	// Parallel is set if it calls RunParallel. Took is the time of its one iteration.
	Parallel bool          `json:"parallel,omitempty"`
	Took     time.Duration `json:"took_ns,omitempty"`
}

// A Trial is what the runner needs to know of a job to size its samples.
type Trial struct {
	// SetUp is the CPU time that a process needs before its first unit.
	SetUp time.Duration `json:"set_up_ns"`
	// Fixed is the timed part of a batch that is the same whatever its units.
	Fixed time.Duration `json:"fixed_ns"`
	// Timed is the last batch's timed part without Fixed, and Asleep is how much of that it slept or was blocked.
	// Untimed is the time that its units spent with the timer stopped.
	Timed   time.Duration `json:"timed_ns"`
	Asleep  time.Duration `json:"asleep_ns"`
	Untimed time.Duration `json:"untimed_ns"`
	// LiveBytes is the live heap between units, and Collection is the CPU time of one garbage collection.
	LiveBytes  int64         `json:"live_bytes"`
	Collection time.Duration `json:"collection_ns"`
	// NoUnitEnds is set if the job never calls EndUnit, and so cannot take short turns.
	NoUnitEnds bool `json:"no_unit_ends"`
	// Goroutines is set if the job leaves goroutines running between units, and Spawns if a batch starts any.
	Goroutines bool `json:"goroutines"`
	Spawns     bool `json:"spawns"`
	// Ticks is set if the process keeps working while its units pause, as it does on a ticker.
	Ticks bool `json:"ticks"`
}

// Memory is the most that the Go runtime has held.
type Memory struct {
	// Heap and Stacks are bytes. Heap includes garbage and free pages.
	Heap   uint64 `json:"heap"`
	Stacks uint64 `json:"stacks"`
	// GCPercent is the GOGC setting at the end. It is negative if the collector was off.
	GCPercent int `json:"gc_percent"`
}

// Coverage has the indexes of the engine's functions that ran in a job's set-up and in its timed units.
type Coverage struct {
	SetUp []int `json:"set_up"`
	Timed []int `json:"timed"`
	// Partial is set if the units were abandoned at a deadline.
	Partial bool `json:"partial"`
}

// Leftovers are how much more is alive after a batch than before it. Each can be negative.
type Leftovers struct {
	Objects    int64 `json:"objects"`
	Bytes      int64 `json:"bytes"`
	Goroutines int64 `json:"goroutines"`
}

// A Batch has the totals of one of many intervals in a process.
type Batch struct {
	WallNS int64  `json:"wall_ns"`
	Bytes  uint64 `json:"bytes"`
	Allocs uint64 `json:"allocs"`
}

// A Description is what a worker says of itself.
type Description struct {
	// SourceDigest is the "h1:" hash of the worker's own source.
	SourceDigest string `json:"source_digest"`
	// EnginePackage is the import path of the linked engine.
	EnginePackage string `json:"engine_package"`
	// EngineDigest is the hash of the engine's source, or empty for a worker built by hand.
	EngineDigest string `json:"engine_digest,omitempty"`
	// LinkerFlags are the user's own, which build info leaves out, in hexadecimal.
	LinkerFlags string `json:"linker_flags,omitempty"`
	// MissingForWorkload and MissingForProfile name the API that the engine lacks.
	MissingForWorkload map[string]string `json:"missing_for_workload,omitempty"`
	MissingForProfile  map[string]string `json:"missing_for_profile,omitempty"`
}
