package collect

import (
	"context"
	"errors"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

const (
	// A candidate is stopped after overrunFactor times the reference's time, but not before overrunTime.
	overrunFactor, overrunTime = 100, 2 * time.Second
	// leastOverrunFactor keeps a short --timeout from making an overrun of a small difference.
	leastOverrunFactor = 20
	// overrunTries must all run out of time, so that one stall of the machine is no regression.
	overrunTries = 2
)

// findOverrun has each side run one unit of a workload. It returns nil unless the candidate runs out of time.
func (s *Sampler) findOverrun(ctx context.Context, w evidence.Workload) (*evidence.Overrun, error) {
	req := s.sampleRequest(1)
	reference, err := s.ask(ctx, side.Reference, w, req, 0)
	if err != nil {
		return nil, err
	}
	took := max(time.Duration(reference.CPUNS), time.Duration(reference.WallNS))
	// A candidate that needs under half of the timeout here will not run into it later.
	limit := min(s.timeout/2, max(overrunTime, overrunFactor*took))
	if limit < leastOverrunFactor*took {
		return nil, nil
	}
	for range overrunTries {
		if _, err := s.ask(ctx, side.Candidate, w, req, limit-s.timeout); !errors.Is(err, worker.ErrOverdue) {
			return nil, err
		}
	}
	return &evidence.Overrun{Workload: w.Name, Reference: took, Limit: limit}, nil
}
