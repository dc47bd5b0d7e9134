package worker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/side"
)

func TestCopyOfAChangedWorkerIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "worker")
	if err := os.WriteFile(path, []byte("as hashed"), 0o600); err != nil {
		t.Fatal(err)
	}
	staged, err := Hash(side.Candidate, path)
	if err != nil {
		t.Fatal(err)
	}
	if copied, err := staged.CopyTo(path + "-2"); err != nil || copied.SHA256 != staged.SHA256 {
		t.Errorf("got %+v and %v", copied, err)
	}
	if err := os.WriteFile(path, []byte("changed"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := staged.CopyTo(path + "-3"); err == nil || !strings.Contains(err.Error(), "staged candidate worker changed") {
		t.Errorf("got %v", err)
	}
}
