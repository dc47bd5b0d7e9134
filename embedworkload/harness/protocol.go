package harness

// Protocol is the version of the workloads and of the exchange with the runner.
// docs/protocol.md describes the exchange.
const Protocol = 5

// A Request is the one thing that a worker process is asked to do.
type Request struct {
	Protocol int `json:"protocol"`
	// Mode is "describe", or a key of modes.
	Mode string `json:"mode"`

	// Workload names a built-in workload, and Program is its Lua source, if it has any.
	Workload string `json:"workload"`
	Program  string `json:"program"`
	// Script, if set, is a Lua file in the working folder that takes the place of Workload.
	Script string `json:"script"`
	// Profile names a set of state options. Empty is the engine's defaults.
	Profile string `json:"profile"`

	// Units is the size of a measured batch, and Warmup that of the batch before it.
	Units  int `json:"units"`
	Warmup int `json:"warmup"`
	// MaxUnits bounds a growing batch, and is the total of a CPU profile.
	MaxUnits int `json:"max_units"`
	// ExtraUnits are timed but not counted: a planted slowdown of known size.
	ExtraUnits int `json:"extra_units"`
	// Output is the file that a profile goes to.
	Output string `json:"output"`

	// Seat is the worker's place in a ring of workers that take turns, or nil if it runs alone.
	Seat *Seat `json:"seat"`
	// WaitClock asks the worker to tell how long it waited for a core.
	WaitClock bool `json:"wait_clock"`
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
	// WallNS adds up the worker's own turns. WaitNS is the part of that spent waiting for a core.
	WallNS int64  `json:"wall_ns,omitempty"`
	WaitNS int64  `json:"wait_ns,omitempty"`
	Bytes  uint64 `json:"bytes,omitempty"`
	Allocs uint64 `json:"allocs,omitempty"`
	// RetainedBytes is how much the live heap grew. It can be negative.
	RetainedBytes int64 `json:"retained_bytes,omitempty"`
	// PeakRSS is the most memory that the process has had resident, without its code.
	PeakRSS   int64     `json:"peak_rss,omitempty"`
	Leftovers Leftovers `json:"leftovers,omitzero"`
	Batches   []Batch   `json:"batches,omitempty"`
	// FirstResultAt is in Unix nanoseconds.
	FirstResultAt int64 `json:"first_result_at,omitempty"`

	// Transcript is what a script printed and returned.
	Transcript string `json:"transcript,omitempty"`
	// Files has the SHA-256 of a script and of each file that it loaded.
	Files map[string]string `json:"files,omitempty"`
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
	// MissingForWorkload and MissingForProfile name the API that the engine lacks.
	MissingForWorkload map[string]string `json:"missing_for_workload,omitempty"`
	MissingForProfile  map[string]string `json:"missing_for_profile,omitempty"`
}
