//go:build unix

package worker

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/embedbench/embedbench/internal/side"
)

func TestChangedWorkerIsNoticed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "worker")
	if err := os.WriteFile(path, []byte("as hashed"), 0o600); err != nil {
		t.Fatal(err)
	}
	hashed, _ := Hash(side.Candidate, path)
	staged, err := Stage(side.Candidate, path, path+"-2")
	if err != nil || staged.SHA256 != hashed.SHA256 || hashed.Unchanged() != nil {
		t.Errorf("got %+v and %v", staged, err)
	}
	if err := os.WriteFile(path, []byte("changed"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := hashed.Unchanged(); err == nil || !strings.Contains(err.Error(), "staged candidate worker changed") ||
		staged.Unchanged() != nil {
		t.Errorf("got %v", err)
	}
}

// A process that forks while a copy is being written holds that open, and the copy is then "text file busy".
func TestStagedWorkerRunsWhileOthersAreStarted(t *testing.T) {
	original, err := exec.LookPath("true")
	if err != nil {
		t.Fatal(err)
	}
	var lanes sync.WaitGroup
	for range 8 {
		dir := t.TempDir()
		lanes.Go(func() {
			for i := range 60 {
				folder := filepath.Join(dir, fmt.Sprint(i))
				_ = os.Mkdir(folder, 0o700)
				staged, err := Stage(side.Candidate, original, filepath.Join(folder, "true"))
				if err == nil {
					err = exec.Command(staged.Path).Run()
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	lanes.Wait()
}
