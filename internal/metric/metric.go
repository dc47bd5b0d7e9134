// Package metric describes the quantities that embedbench measures. Each is one
// row of Table, which the flags, gates, evidence, budgets and reports all read.
package metric

import "strings"

// A Metric is the name of a measured quantity.
type Metric string

// The metrics. Table describes them.
const (
	CPU              Metric = "cpu"
	Wall             Metric = "wall"
	Retained         Metric = "retained"
	Bytes            Metric = "bytes"
	Allocs           Metric = "allocs"
	PeakRSS          Metric = "peak_rss"
	LeakedObjects    Metric = "leaked_objects"
	LeakedBytes      Metric = "leaked_bytes"
	LeakedGoroutines Metric = "leaked_goroutines"
	Size             Metric = "size"
)

// Totals are the raw amounts of one sample, for all its units together.
// Workers reply with them, and evidence keeps them, under these names.
type Totals struct {
	// CPUNS is the CPU time of the whole process. The runner reads it after the process exits.
	CPUNS int64 `json:"cpu_ns"`
	// UntimedNS is the part of CPUNS that a user's benchmark or script spent with its timer stopped.
	UntimedNS int64 `json:"untimed_cpu_ns,omitempty"`
	// WallNS is the wall time of the worker's own turns. WaitNS is the part of it spent waiting for a core.
	WallNS int64 `json:"wall_ns"`
	WaitNS int64 `json:"wait_ns"`
	Bytes  int64 `json:"bytes"`
	Allocs int64 `json:"allocs"`
	// RetainedBytes can be negative, if the units freed more than they kept.
	RetainedBytes int64 `json:"retained_bytes,omitempty"`
	PeakRSS       int64 `json:"peak_rss,omitempty"`
}

// Impossible reports whether any total is negative, other than RetainedBytes, which may be.
func (t Totals) Impossible() bool {
	return min(t.CPUNS, t.UntimedNS, t.WallNS, t.WaitNS, t.Bytes, t.Allocs, t.PeakRSS) < 0
}

// NetCPUNS is the process's CPU time without the untimed part.
func (t Totals) NetCPUNS() int64 { return max(t.CPUNS-t.UntimedNS, 0) }

// NetWallNS is the wall time without the wait for a core. It is at least 1.
func (t Totals) NetWallNS() int64 { return max(t.WallNS-t.WaitNS, 1) }

// Leftovers are the growth in live memory and goroutines over a batch of units. Each can be negative.
type Leftovers struct {
	Objects    int64 `json:"objects"`
	Bytes      int64 `json:"bytes"`
	Goroutines int64 `json:"goroutines,omitempty"`
}

// Memory is the most that the Go runtime of a profiled process held.
type Memory struct {
	// Heap and Stacks are bytes. Heap includes garbage and free pages.
	Heap   float64 `json:"heap"`
	Stacks float64 `json:"stacks"`
	// GCPercent is the GOGC setting at the end. It is negative if the collector was off.
	GCPercent int `json:"gc_percent"`
}

// Table has every metric, in the order of a workload's cells. workload.Kinds says which workloads have each.
var Table = []Spec{
	{Name: CPU, Unit: Nanoseconds, Title: "CPU time", Flag: "max-cpu-ratio", Qualifies: true,
		Total: Totals.NetCPUNS, BenchUnit: "cpu-ns/op", Profile: "cpu"},
	{Name: Wall, Unit: Nanoseconds, Title: "wall time", Flag: "max-operation-wall-ratio", Qualifies: true,
		Total: Totals.NetWallNS, BenchUnit: "ns/op", Profile: "cpu", Field: "wall_ns"},
	{Name: Retained, Unit: ByteCount, Title: "bytes retained", Flag: "max-retained-ratio", Qualifies: true, FromHeap: true,
		Total:     func(t Totals) int64 { return t.RetainedBytes },
		BenchUnit: "retained-B/op", Profile: "inuse_space", Field: "retained_bytes"},
	{Name: Bytes, Unit: ByteCount, Title: "bytes allocated", Flag: "max-bytes-ratio", Qualifies: true, FromHeap: true,
		Total: func(t Totals) int64 { return t.Bytes }, BenchUnit: "B/op", Profile: "alloc_space", Field: "bytes"},
	{Name: Allocs, Unit: Count, Title: "allocations", Flag: "max-allocs-ratio", Qualifies: true, FromHeap: true,
		Total: func(t Totals) int64 { return t.Allocs }, BenchUnit: "allocs/op", Profile: "alloc_objects", Field: "allocs"},
	{Name: PeakRSS, Unit: ByteCount, Title: "peak resident memory", Flag: "max-peak-rss-ratio", PerProcess: true,
		Total: func(t Totals) int64 { return t.PeakRSS }, BenchUnit: "peak-rss-B",
		Profile: "inuse_space", Field: "peak_rss"},
	{Name: LeakedObjects, Unit: Count, Flag: "leak", Qualifies: true, Profile: "inuse_objects", Leak: &Leak{
		Left: func(l Leftovers) int64 { return l.Objects }, Default: LeakLimit{16, 0.5}, Screening: 1, OnHeap: true}},
	{Name: LeakedBytes, Unit: ByteCount, Flag: "leak-byte", Qualifies: true, Profile: "inuse_space", Leak: &Leak{
		Left: func(l Leftovers) int64 { return l.Bytes }, Default: LeakLimit{1024, 0.5}, Screening: 1.0 / 16,
		OnHeap: true, InSteps: true}},
	{Name: LeakedGoroutines, Unit: Count, Flag: "leak-goroutine", Qualifies: true,
		Leak: &Leak{Left: func(l Leftovers) int64 { return l.Goroutines }, Default: LeakLimit{2, 0}}},
	// The size of a linked program. Only an engine as a whole has one.
	{Name: Size, Unit: ByteCount, PerProcess: true},
}

// LeakKey is a leak metric's name without "leaked_", as evidence spells it.
func (m Metric) LeakKey() string { return strings.TrimPrefix(string(m), "leaked_") }
