// Package side names the two engines of a comparison.
package side

// A Side is the candidate or the reference.
type Side string

// The candidate is judged against the reference.
const (
	Candidate Side = "candidate"
	Reference Side = "reference"
)

// Both lists the sides.
var Both = [2]Side{Candidate, Reference}

// Other is the opposite side.
func (s Side) Other() Side {
	if s == Candidate {
		return Reference
	}
	return Candidate
}

// Tags are the build tags of the side's worker.
func (s Side) Tags() string {
	if s == Reference {
		return "gopherlua_reference"
	}
	return ""
}

// A Pair holds one value for each side.
type Pair[T any] struct {
	Candidate T `json:"candidate"`
	Reference T `json:"reference"`
}

// At points to the value of one side.
func (p *Pair[T]) At(s Side) *T {
	if s == Reference {
		return &p.Reference
	}
	return &p.Candidate
}

// Of is the value of one side.
func (p Pair[T]) Of(s Side) T { return *p.At(s) }

// Map applies f to both values.
func Map[T, U any](p Pair[T], f func(T) U) Pair[U] {
	return Pair[U]{f(p.Candidate), f(p.Reference)}
}

// Swapped gives each side the other's value.
func (p Pair[T]) Swapped() Pair[T] { return Pair[T]{p.Reference, p.Candidate} }
