//go:build unix

package build

import (
	"path/filepath"
	"testing"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

func TestLinkerAloneGivesTheBytesOfGoBuild(t *testing.T) {
	dir := t.TempDir()
	tool, err := gotool.Find(t.Context(), "", dir)
	if err != nil {
		t.Fatal(err)
	}
	source, err := engine.Resolve(t.Context(), tool, "", filepath.Join(dir, "checkout"))
	if err != nil {
		t.Fatal(err)
	}
	// Each target's first layout comes from go build, and its second from the linker alone.
	var links [2][3]worker.Binary
	for i, layouts := range [][]int64{{1, 2}, {2, 1}} {
		target, err := Pinned(Toolchain{Tool: tool, Settings: evidence.BuildSettings{LDFlags: `-X "main.unused=a b"`}}, source,
			side.Reference, filepath.Join(t.TempDir(), "a folder"))
		for _, layout := range layouts {
			if err == nil {
				links[i][layout], err = target.Link(t.Context(), layout, nil)
			}
		}
		if err != nil || target.relinker == nil {
			t.Fatalf("the linker's arguments are not known: %v", err)
		}
	}
	if links[0][1].SHA256 != links[1][1].SHA256 || links[0][2].SHA256 != links[1][2].SHA256 || links[0][1].SHA256 == links[0][2].SHA256 {
		t.Errorf("%+v", links)
	}
}
