package collect

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// InputsDigest identifies what some scripts or Go benchmarks read: their files and their environment. It finds
// those in a long sample of each on the reference. If it cannot tell, the digest is new.
func (s *Sampler) InputsDigest(ctx context.Context, workloads []evidence.Workload, sizing Sizing) (string, error) {
	sized, err := s.Size(ctx, workloads, sizing)
	if err != nil {
		return "", err
	}
	long, inputs := make([]evidence.Workload, len(sized.Workloads)), make([]string, len(sized.Workloads))
	for i, w := range sized.Workloads {
		long[i] = w.AsLong()
		long[i].Method = ""
	}
	err = s.each(ctx, "finding what each workload reads", len(long), func(i int) room { return s.roomFor(long[i]) },
		func(ctx context.Context, i int) error {
			req := s.requestFor(long[i])
			req.ListsFiles = true
			reply, err := s.ask(ctx, side.Reference, long[i], req, plannedTime(long[i]))
			if inputs[i] = long[i].Digest + describeInputs(reply.Accesses); err != nil {
				inputs[i] = rand.Text()
			}
			return context.Cause(ctx)
		})
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", inputs))), err
}

// placeVariables say where a process runs, which changes from run to run.
var placeVariables = []string{"TMPDIR", "GOTMPDIR", "PWD"}

// describeInputs leaves paths out, as those of a commit's checkout can change too.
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

// contentDigest is a hash of a file's content, or of the names in a folder. It is that of nothing for a device or a missing file.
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
