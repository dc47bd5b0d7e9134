package harness

import "math/rand/v2"

// At a few offsets within a page, the stack conflicts with hot data in the CPU cache, which costs 10% to 100%,
// either always or in about one process in a hundred. A job's offset is an accident of frame sizes, so a sample
// cuts each batch into stretches of units, and runs each stretch at a different stack depth.
const (
	pageFrames = 32
	// framePadding makes a frame about a thirty-second of a 4 KiB page.
	framePadding = 96
)

var (
	spreading bool
	stretch   int
)

// Spreading reports whether batches are cut into stretches in this process.
func Spreading() bool { return spreading }

// Stretch is the number of the running stretch. It counts from 0 in each batch.
func Stretch() int { return stretch }

// InStretches covers the units in order, in up to 32 stretches of at least shortest
// units, each deeper in the stack than the last. Unless [Spreading], there is one.
func InStretches(units, shortest int, run func(from, to int)) {
	count := 1
	if spreading {
		count = max(1, min(units/shortest, pageFrames))
	}
	from := 0
	for k := range count {
		to := from + (units-from)/(count-k)
		stretch = k
		deeper(k*pageFrames/count, func() { run(from, to) })
		from = to
	}
}

// AtAnyDepth calls f at a random stack depth, for work that cannot be cut into stretches. A slow depth then adds
// noise between processes, rather than a bias between the sides.
func AtAnyDepth(f func()) { deeper(rand.IntN(pageFrames), f) }

// deeper calls f from the given number of extra stack frames. Its result only keeps the padding from being
// optimised away.
//
//go:noinline
func deeper(frames int, f func()) byte {
	var padding [framePadding]byte
	if frames > 0 {
		padding[frames] = deeper(frames-1, f)
	} else {
		f()
	}
	return padding[frames/2]
}
