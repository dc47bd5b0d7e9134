//go:build unix

package program

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/worker"
)

func open(t *testing.T, meter *progress.Meter) *Workspace {
	w, err := Open(meter, worker.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestOnlyAbandonedFoldersAreRemoved(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	killed, users := filepath.Join(temporary, folderPrefix+"1"), filepath.Join(temporary, folderPrefix+"main")
	if err := errors.Join(os.Mkdir(killed, 0o700), os.Mkdir(users, 0o700),
		os.WriteFile(filepath.Join(killed, lockName), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	running := open(t, nil)
	open(t, nil).Close()
	_, err := os.Stat(running.Dir)
	running.Close()
	if left, _ := os.ReadDir(temporary); err != nil || len(left) != 1 || left[0].Name() != filepath.Base(users) {
		t.Errorf("left %v, error %v", left, err)
	}
}

func TestFailedCleanUpIsOnlyReported(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var log strings.Builder
	w := open(t, progress.New(&log, false))
	// Not even root can list a file.
	err := errors.Join(os.RemoveAll(w.Dir), os.WriteFile(w.Dir, nil, 0o600))
	if w.Close(); err != nil || !strings.Contains(log.String(), "cannot remove the temporary folder") {
		t.Errorf("%v, and the log %q", err, &log)
	}
}
