//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Compiling and linking an engine takes seconds, so most planted changes share one fork. It has them all, and each is
// switched off unless the worker's path contains its name. A worker lies in its run's TMPDIR, which withPlant names.

// A site is a line of the engine. A plant's code goes just after it.
type site struct{ file, line string }

var (
	inCallbacks = site{"vm.go", "func callGFunction(L *LState, tailcall bool) bool {"}
	inLoad      = site{"state.go", "proto, err := Compile(chunk, name)"}
	inNewState  = site{"state.go", "func NewState(opts ...Options) *LState {"}
	inToString  = site{"value.go", "func (nm LNumber) String() string {"}
	atStart     = site{"plants.go", "func init() {"}
)

var plants = map[string]struct {
	site
	code string
}{
	"slow-callbacks":     {inCallbacks, "plantedSpin(3000)"},
	"costs-with-age":     {inCallbacks, "plantedAge()"},
	"hangs-in-profiles":  {inCallbacks, "plantedBytes = make([]byte, 64); plantedHangInProfiles()"},
	"slow-load":          {inLoad, "plantedSpin(400_000)"},
	"sleeping-load":      {inLoad, "plantedSleep(2e6)"},
	"background-work":    {inLoad, "go plantedSpin(1_000_000)"},
	"allocating-load":    {inLoad, "for range 900 { plantedBytes = make([]byte, 64) }"},
	"tiny-allocations":   {inLoad, "for range 80 { plantedTiny = new(uint64) }"},
	"keeps-4KiB-in-256":  {inLoad, "if plantedSum++; plantedSum%256 == 0 { plantedKeep(4096) }"},
	"keeps-1KiB-in-1024": {inLoad, "if plantedSum++; plantedSum%1024 == 0 { plantedKeep(1024) }"},
	"keeps-prototypes":   {inLoad, "plantedProtos = append(plantedProtos, proto)"},
	"growing-slice":      {inLoad, "plantedBytes = append(plantedBytes, 1)"},
	"pool":               {inLoad, "plantedPool.Put(proto.Code)"},
	"bounded-cache":      {inLoad, "plantedSum++; plantedCache[plantedSum%1000] = &FunctionProto{SourceName: name}"},
	"large-cache": {inLoad, "if plantedSum++; plantedSum%65536 == 0 { plantedProtos = nil }; " +
		"plantedProtos = append(plantedProtos, &FunctionProto{})"},
	"fatter-states":     {inNewState, "plantedKeep(64 << 10); clear(plantedKept[len(plantedKept)-1])"},
	"maps-memory":       {inNewState, "plantedMap()"},
	"leaves-goroutines": {inNewState, "if plantedSum++; plantedSum%500 == 0 { go func() { select {} }() }"},
	"large-table":       {atStart, "plantedKeep(64 << 20)"},
	"lax-collector":     {atStart, "debug.SetGCPercent(400)"},
	"prints":            {atStart, `os.Stdout.WriteString("{hello")`},
	"wrong-element":     {site{"table.go", "func (tb *LTable) RawGetInt(key int) LValue {"}, "if key == 700 { key++ }"},
	"wrong-pi":          {site{"mathlib.go", "LNumber(math.Pi))"}, `mod.RawSetString("pi", LNumber(1))`},
	"32-bit-text":       {inToString, "if isInteger(nm) { return fmt.Sprint(int32(int64(nm))) }"},
	"shared-upper":      {site{"stringlib.go", "func strUpper(L *LState) int {"}, "defer plantedExclusive(L)()"},
	"wrong-upper":       {site{"stringlib.go", "func strUpper(L *LState) int {"}, "return strLower(L)"},
}

const plantsSource = `package lua

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"syscall"
)

var plant = func() string {
	path, _ := os.Executable()
	_, rest, _ := strings.Cut(path, "/plant=")
	name, _, _ := strings.Cut(rest, "/")
	return name
}()

func init() {
	if plant == "fatter-states" { // It also starts slowly, so that one run shows both causes.
		plantedSpin(40_000_000)
	}
}

func plantedMap() {
	m, _ := syscall.Mmap(-1, 0, 128<<10, 3, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	clear(m)
}

// plantedAge allocates in every call but the first million of a process.
//
//go:noinline
func plantedAge() {
	if plantedSum++; plantedSum > 1_000_000 {
		plantedBytes = make([]byte, 256)
	}
}

var plantedUsers atomic.Int32

// plantedExclusive stands for a buffer that all states share. It sleeps, so that they meet even on a busy machine.
func plantedExclusive(L *LState) func() {
	if plantedUsers.Add(1) > 1 {
		L.RaiseError("two states have the buffer")
	}
	plantedSleep(1e5)
	return func() { plantedUsers.Add(-1) }
}

func plantedHangInProfiles() {
	if runtime.MemProfileRate == 1 {
		os.WriteFile("profiling", []byte("."), 0o600)
		plantedSleep(3600e9)
	}
}
`

// plantedFork is the folder of the fork that has all the plants. TestMain makes it.
var plantedFork string

// makePlantedFork copies the engine from a folder, and adds the plants.
func makePlantedFork(original string) error {
	plantedFork = filepath.Join(shared, "planted")
	err := errors.Join(os.CopyFS(plantedFork, os.DirFS(original)),
		os.WriteFile(filepath.Join(plantedFork, "planted.go"), []byte(plantedSource), 0o600),
		os.WriteFile(filepath.Join(plantedFork, "plants.go"), []byte(plantsSource), 0o600))
	for _, name := range slices.Sorted(maps.Keys(plants)) {
		p := plants[name]
		path := filepath.Join(plantedFork, p.file)
		text, _ := os.ReadFile(path)
		before, after, found := strings.Cut(string(text), p.line)
		if !found {
			return fmt.Errorf("%s has no %q", p.file, p.line)
		}
		err = errors.Join(err, os.WriteFile(path, fmt.Appendf(nil, "%s%s\nif plant == %q { %s }%s", before, p.line, name, p.code, after), 0o600))
	}
	return err
}

// switchOn is the environment in which the planted fork has one plant.
func switchOn(t *testing.T, plant string) []string {
	if plants[plant].code == "" {
		t.Fatalf("there is no plant %q", plant)
	}
	dir := filepath.Join(t.TempDir(), "plant="+plant)
	check(t, os.Mkdir(dir, 0o700))
	return []string{"TMPDIR=" + dir}
}

// withPlant runs the binary as embedbench does, with a candidate that has one plant.
func withPlant(t *testing.T, plant, line string, more ...string) result {
	t.Helper()
	return execute(t, t.TempDir(), switchOn(t, plant), binary, slices.Concat(strings.Fields(line), more, []string{"--candidate", plantedFork})...)
}
