package main

// suiteProtocol changes whenever a workload or the meaning of a field does.
const suiteProtocol = 5

type request struct {
	Protocol   int    `json:"protocol"`
	Mode       string `json:"mode"`
	Workload   string `json:"workload"`
	Profile    string `json:"profile"`
	Program    string `json:"program"`
	Script     string `json:"script"`
	Units      int    `json:"units"`
	MaxUnits   int    `json:"max_units"`
	Warmup     int    `json:"warmup"`
	ExtraUnits int    `json:"extra_units"`
	Output     string `json:"output"`
}

type reply struct {
	Protocol    int          `json:"protocol"`
	Side        string       `json:"side"`
	Workload    string       `json:"workload,omitempty"`
	Error       string       `json:"error,omitempty"`
	Description *description `json:"description,omitempty"`

	GCMode        gcMode   `json:"gc_mode,omitempty"`
	Units         int      `json:"units,omitempty"`
	Checksum      checksum `json:"checksum,string"`
	WallNS        int64    `json:"wall_ns,omitempty"`
	WaitNS        int64    `json:"wait_ns,omitempty"`
	Bytes         uint64   `json:"bytes,omitempty"`
	Allocs        uint64   `json:"allocs,omitempty"`
	LiveBytes     int64    `json:"live_bytes,omitempty"`
	LiveObjects   int64    `json:"live_objects,omitempty"`
	Batches       []batch  `json:"batches,omitempty"`
	FirstResultAt int64    `json:"first_result_at,omitempty"`

	Transcript string            `json:"transcript,omitempty"`
	Files      map[string]string `json:"files,omitempty"`
}

type batch struct {
	WallNS int64  `json:"wall_ns"`
	Bytes  uint64 `json:"bytes"`
	Allocs uint64 `json:"allocs"`
}

type description struct {
	SourceDigest  string `json:"source_digest"`
	EnginePackage string `json:"engine_package"`
	EngineDigest  string `json:"engine_digest,omitempty"`
	// MissingForWorkload and MissingForProfile name the API that the engine lacks.
	MissingForWorkload map[string]string `json:"missing_for_workload,omitempty"`
	MissingForProfile  map[string]string `json:"missing_for_profile,omitempty"`
}
