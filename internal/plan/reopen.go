package plan

import (
	"errors"
	"fmt"
	"os"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gate"
)

// Reopen is the plan of `report`: it checks evidence and judges it again. With
// evidence.ErrIncomplete it also returns what the files hold.
func Reopen(paths []string) (*gate.Result, error) {
	var results []*gate.Result
	var unfinished error
	for _, path := range paths {
		result, err := reopen(path)
		if result == nil {
			return nil, err
		}
		results, unfinished = append(results, result), errors.Join(unfinished, err)
	}
	// One shard alone must not pass for the whole run.
	if len(results) == 1 && results[0].Policy.Shard == nil {
		return results[0], unfinished
	}
	merged, err := gate.Merge(results)
	return merged, errors.Join(err, unfinished)
}

func reopen(path string) (*gate.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a file that --output wrote", err)
	}
	defer file.Close()
	var result *gate.Result
	run, err := evidence.Read(file)
	if run != nil {
		var disagreement error
		if result, disagreement = gate.Audit(run); disagreement != nil {
			err = disagreement
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}
