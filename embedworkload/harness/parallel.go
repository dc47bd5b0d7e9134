package harness

import (
	"runtime"

	"github.com/embedbench/embedbench/embedworkload/lanes"
)

var (
	// crew is made on first use, and lasts as long as the process. rounds counts its rounds.
	crew   *lanes.Crew
	rounds int
	// laneOptions are those of the request under way.
	laneOptions struct{ pin, waitClock bool }
)

// Lanes is how many copies of the work [InParallel] runs. It is at least 2, so that they can get in each other's way.
func Lanes() int { return max(2, runtime.GOMAXPROCS(0)) }

// InParallel runs one round of package lanes: work on every lane at once, or with one P on each in turn. The rounds'
// times take the place of the interval's.
func InParallel(work func(lane int)) {
	if runtime.GOMAXPROCS(0) == 1 {
		for lane := range Lanes() {
			work(lane)
		}
		return
	}
	if crew == nil {
		crew = lanes.NewCrew(laneOptions.pin, laneOptions.waitClock)
	}
	rounds++
	round := crew.Run(func(lane int) { deeper(rounds%pageFrames, func() { work(lane) }) })
	if m, timed := jobTimer.(*meter); timed {
		m.lanes.Add(round)
	}
}
