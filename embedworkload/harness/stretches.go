package harness

import "math/rand/v2"

// A few places of the stack within a page clash with hot data in the processor's
// cache, always or in one process of a hundred, and cost 10% to 100%. Which one a
// job gets is an accident of frame sizes, so a sample runs at all of them.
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

// AtAnyDepth calls f at a random place of the stack, for work that cannot be cut into stretches.
// A bad place is then noise between processes, and no lasting difference between the sides.
func AtAnyDepth(f func()) { deeper(rand.IntN(pageFrames), f) }

// deeper calls f below so many frames. Its result only keeps the padding from being optimised away.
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
