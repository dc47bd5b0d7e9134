package collect

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// Copies is how many files of each worker a fixed run chooses from. Now and then
	// a file runs one workload a tenth slower than other files of the same bytes,
	// every time, and no number of its samples shows that.
	Copies = 3
	// trialFraction of a sample's units tells such a file from the others.
	trialFraction = 4
)

// StageCopies brings each worker up to so many files.
func (s *Sampler) StageCopies(count int) error {
	for _, of := range s.sides() {
		first, spares := s.Workers.Of(of), s.spares.At(of)
		for number := 2; number <= count; number++ {
			file, err := first.CopyTo(fmt.Sprintf("%s-%d", first.Path, number))
			if err != nil {
				return err
			}
			*spares = append(*spares, file)
		}
	}
	return nil
}

func (s *Sampler) files(of side.Side) []worker.Binary {
	return slices.Concat([]worker.Binary{s.Workers.Of(of)}, s.spares.Of(of))
}

// Unchanged hashes every file of the workers again.
func (s *Sampler) Unchanged() error {
	for _, of := range s.sides() {
		for _, file := range s.files(of) {
			if err := file.Unchanged(); err != nil {
				return err
			}
		}
	}
	return nil
}

// quickestFiles picks each side's file for a workload, in a trial that is then thrown
// away. A side is compared only with itself, so the choice cannot favour a result.
func (s *Sampler) quickestFiles(ctx context.Context, w evidence.Workload) (side.Pair[worker.Binary], error) {
	quickest := s.Workers
	for _, of := range side.Both {
		if len(s.spares.Of(of)) == 0 {
			continue
		}
		least := int64(math.MaxInt64)
		for _, file := range s.files(of) {
			reply, err := s.run(ctx, file, w.Workload, timed(max(1, w.Units/trialFraction)))
			if err != nil {
				return quickest, err
			}
			if took := workingTime(reply.WallNS, reply.WaitNS); took < least {
				*quickest.At(of), least = file, took
			}
		}
	}
	return quickest, nil
}
