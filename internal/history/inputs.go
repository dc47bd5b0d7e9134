package history

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/sizing"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// inputsDigest hashes the files and environment variables that scripts or Go benchmarks read in a long sample. If it
// cannot find those, the digest is random, so that no stored evidence is reused.
func inputsDigest(ctx context.Context, s *collect.Sampler, workloads []workload.Workload, benchtime workload.Benchtime) (string, error) {
	sized, err := sizing.Size(ctx, s, workloads, sizing.Options{Benchtime: benchtime})
	if err != nil {
		return "", err
	}
	alone := func(i int) workload.Workload {
		w := sized.Workloads[i].AsLong()
		w.Method = ""
		return w
	}
	inputs := make([]string, len(sized.Workloads))
	err = s.Each(ctx, "finding what each workload reads", len(inputs), alone, func(ctx context.Context, i int) error {
		accesses, err := s.Accesses(ctx, alone(i))
		if inputs[i] = alone(i).Digest + describeInputs(accesses); err != nil {
			inputs[i] = rand.Text()
		}
		return context.Cause(ctx)
	})
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", inputs))), err
}

// placeVariables name folders that differ in every run, so the digest leaves them out.
var placeVariables = []string{"TMPDIR", "GOTMPDIR", "PWD"}

// describeInputs lists the variables and file hashes that were read. It omits paths, which vary between checkouts.
func describeInputs(accesses worker.Accesses) (text string) {
	if accesses.Unlisted {
		return rand.Text()
	}
	for _, name := range slices.Sorted(slices.Values(accesses.Variables)) {
		if !slices.Contains(placeVariables, name) {
			text += fmt.Sprintf("%s=%q\n", name, os.Getenv(name))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(accesses.Files)) {
		if !accesses.Files[path].Written {
			text += fmt.Sprintf("%x\n", contentDigest(path))
		}
	}
	return text
}

// contentDigest hashes a file's content or a folder's listing. A device or a missing file hashes as empty input.
func contentDigest(path string) []byte {
	digest := sha256.New()
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		listing, _ := os.ReadDir(path)
		fmt.Fprint(digest, listing)
	} else if err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			fmt.Fprintln(digest, "file")
			_, _ = io.Copy(digest, file)
		}
	}
	return digest.Sum(nil)
}
