package experiment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOneRunOwnsAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	first, err := Output{Path: path}.create()
	if err != nil {
		t.Fatal(err)
	}
	defer first.file.Close()
	if _, err := first.Write([]byte("policy\n")); err != nil {
		t.Fatal(err)
	}
	for overwrite, want := range map[bool]string{false: "pass --overwrite", true: "another run is writing"} {
		if _, err := (Output{Path: path, Overwrite: overwrite}).create(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if after, _ := os.ReadFile(path); string(after) != "policy\n" {
		t.Error("a refused run changed the file")
	}
}
