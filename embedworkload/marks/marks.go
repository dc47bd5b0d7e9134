// Package marks is where a coverage build of an engine notes which of its functions have run.
// The runner adds a line to the top of each function for that. A timed worker has no such lines.
package marks

// Ran is indexed by the runner's number for each function.
var Ran [1 << 16]bool

// Take lists the numbers that are marked, and clears them.
func Take() (numbers []int) {
	for number := range Ran {
		if Ran[number] {
			numbers, Ran[number] = append(numbers, number), false
		}
	}
	return numbers
}
