package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A condition is a kind of host.
type condition struct {
	name string
	// busy and rest give the lengths of a load thread's next burst and pause. They are nil for no load.
	busy, rest func(*rand.Rand) time.Duration
	// changingSpeed plants, in both engines, a delay that changes every 25 ms. No counter shows it.
	changingSpeed bool
}

func burst(random *rand.Rand) time.Duration {
	return time.Duration(50+random.IntN(300)) * time.Millisecond
}

var (
	idle       = condition{name: "idle"}
	bursty     = condition{name: "bursty load", busy: burst, rest: burst}
	steady     = condition{name: "steady load", busy: burst, rest: func(*rand.Rand) time.Duration { return 0 }}
	changing   = condition{name: "changing speed", changingSpeed: true}
	conditions = []condition{idle, bursty, steady, changing}
)

// reachedByPlants are the core timing workloads whose units call from Lua into Go.
var reachedByPlants = []string{"lua_to_go", "userdata"}

// during runs f under the condition's load: one thread for each CPU that copies memory.
func (c condition) during(seed int, f func()) {
	var stop atomic.Bool
	var threads sync.WaitGroup
	defer threads.Wait()
	defer stop.Store(true)
	for cpu := 0; c.busy != nil && cpu < runtime.NumCPU(); cpu++ {
		threads.Go(func() {
			random := rand.New(rand.NewPCG(uint64(seed), uint64(cpu)))
			from, to := make([]byte, 32<<20), make([]byte, 32<<20)
			for !stop.Load() {
				for end := time.Now().Add(c.busy(random)); time.Now().Before(end); from, to = to, from {
					copy(to, from)
				}
				time.Sleep(c.rest(random))
			}
		})
	}
	f()
}

const plantedSource = `package lua

import "time"

var plantedSum uint64

//go:noinline
func plantedSpin(turns uint64) {
	sum := plantedSum
	for i := range turns {
		sum = sum*0x9e3779b97f4a7c15 + i
	}
	plantedSum = sum
}

func plantedChangingSpeed() {
	plantedSpin(uint64(time.Now().UnixNano()/25e6) * 0x9e3779b97f4a7c15 >> 58)
}
`

// engine is the folder of a copy of v1.1.2 that suits the condition, and that spins
// so many extra turns in every call from Lua to Go.
func (b *bench) engine(c condition, spins int) string {
	dir := filepath.Join(b.dir, fmt.Sprintf("engine-%t-%d", c.changingSpeed, spins))
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	b.copyEngine(dir)

	if spins > 0 {
		plantInCalls(dir, fmt.Sprintf("plantedSpin(%d)", spins))
	}
	if c.changingSpeed {
		plantInCalls(dir, "plantedChangingSpeed()")
	}
	check(os.WriteFile(filepath.Join(dir, "planted.go"), []byte(plantedSource), 0o600))
	return dir
}

// plantInCalls has the engine in a folder run a statement in every call from Lua to Go.
func plantInCalls(dir, statement string) {
	const call = "gfnret := frame.Fn.GFunction(L)"
	vm, err := os.ReadFile(filepath.Join(dir, "vm.go"))
	check(err)
	check(os.WriteFile(filepath.Join(dir, "vm.go"), []byte(strings.Replace(string(vm), call, statement+"\n"+call, 1)), 0o600))
}

// copyEngine makes a new folder with v1.1.2 in it.
func (b *bench) copyEngine(dir string) {
	var module struct{ Dir string }
	check(json.Unmarshal(output(b.dir, "go", "mod", "download", "-json", "github.com/yuin/gopher-lua@v1.1.2"), &module))
	check(os.CopyFS(dir, os.DirFS(module.Dir)))
}
