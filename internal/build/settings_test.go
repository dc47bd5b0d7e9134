//go:build release

// This test compiles the runtime for macOS.

package build

import (
	"debug/macho"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestMacOSBinariesHaveAUUID(t *testing.T) {
	dir := t.TempDir()
	if err := (project{"go.mod": []byte("module empty\n"), "main.go": []byte("package main\nfunc main() {}\n")}).write(dir); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", slices.Concat([]string{"build"}, Toolchain{}.goFlags(1, "", ""))...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "GOWORK=off")
	out, _ := cmd.CombinedOutput()
	program, err := macho.Open(filepath.Join(dir, "empty"))
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	defer program.Close()
	const uuidCommand = 0x1b
	if !slices.ContainsFunc(program.Loads, func(load macho.Load) bool { return program.ByteOrder.Uint32(load.Raw()) == uuidCommand }) {
		t.Error("there is no LC_UUID")
	}
}
