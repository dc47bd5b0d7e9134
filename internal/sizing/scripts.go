package sizing

import (
	"context"
	"fmt"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

const (
	// transcribedUnits is how many units have their returned tables compared in full. Ordinary samples compare all prints
	// and scalar results, but only the last unit's tables.
	transcribedUnits = 256
	// repeats is how often each engine must agree with itself before the other is blamed.
	repeats = 3
)

// checkScript returns an error if a script's output differs between the engines, or between two runs on one.
func (s trialRunner) checkScript(ctx context.Context, w workload.Workload) error {
	req := worker.Request{Mode: worker.Transcript, Units: min(w.Units, transcribedUnits)}
	var first side.Pair[worker.Reply]
	for run := range repeats {
		for _, of := range s.Sides() {
			reply, err := s.Ask(ctx, of, w, req, 0)
			switch {
			case err != nil:
				return err
			case run == 0:
				*first.At(of) = reply
			case reply.Checksum != first.Of(of).Checksum:
				return fmt.Errorf("the script %s disagrees with itself on the %s; %s%s", w.Name, of, evidence.ScriptAdvice,
					difference("one run:  ", first.Of(of).Transcript, "another:  ", reply.Transcript))
			}
		}
		if first.Candidate.Checksum == first.Reference.Checksum {
			return nil
		}
	}
	return fmt.Errorf("the script %s gives different results on the two engines; mend the candidate, "+
		"or pass --ignore-script-output if that is meant%s",
		w.Name, difference("reference:", first.Reference.Transcript, "candidate:", first.Candidate.Transcript))
}

// difference quotes two transcripts around the first byte at which they differ.
func difference(labelA, a, labelB, b string) string {
	if a == b {
		return "\n    the difference lies beyond the first 64 KiB of output"
	}
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	from := max(strings.LastIndexByte(a[:at], '\n')+1, at-40)
	around := func(text string) string {
		line, _, _ := strings.Cut(text[from:min(len(text), at+40)], "\n")
		return line
	}
	return fmt.Sprintf("\n    line %d of its output:\n    %s %s\n    %s %s", strings.Count(a[:at], "\n")+1, labelA,
		around(a), labelB, around(b))
}
