package evidence_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/evidence"
)

func TestOneRunOwnsAFile(t *testing.T) {
	path, policy := filepath.Join(t.TempDir(), "evidence.jsonl"), small().Policy
	first, err := evidence.Start(evidence.Output{Path: path}, policy)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	before, _ := os.ReadFile(path)
	for overwrite, want := range map[bool]string{false: "pass --overwrite", true: "another run is writing"} {
		if _, err := evidence.Start(evidence.Output{Path: path, Overwrite: overwrite}, policy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if after, _ := os.ReadFile(path); len(before) == 0 || string(after) != string(before) {
		t.Error("a refused run changed the file")
	}
}
