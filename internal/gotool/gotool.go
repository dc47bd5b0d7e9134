// Package gotool runs the go command with none of the user's build settings.
package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/system"
)

// Oldest is the first Go that can build the worker.
const Oldest = "go1.24"

// kept are the settings that say where modules come from and where caches are.
// None changes what a build produces.
var kept = []string{
	"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE", "GOVCS", "GOAUTH",
	"GOPATH", "GOMODCACHE", "GOCACHE", "GOCACHEPROG",
}

// A Tool is the user's Go toolchain.
type Tool struct {
	// Version is such as "go1.26.8".
	Version string
	command string
	linker  string
	scratch string
	env     []string
}

// Find locates the toolchain. Its temporary files go into scratch.
func Find(ctx context.Context, scratch string) (*Tool, error) {
	command, err := exec.LookPath("go")
	if err != nil {
		return nil, fmt.Errorf("no Go toolchain is on PATH; install %s or later from https://go.dev/dl", Oldest)
	}
	// This keeps go from finding a module of the user's above the scratch folder.
	if err := os.WriteFile(filepath.Join(scratch, "go.mod"), []byte("module scratch\n"), 0o600); err != nil {
		return nil, err
	}
	t := &Tool{command: command, scratch: scratch, env: append(system.ToolEnvironment(), "GOWORK=off", "GOFLAGS=-mod=mod", "GOEXPERIMENT=none")}
	out, err := t.Run(ctx, scratch, append([]string{"env", "-json", "GOVERSION", "GOROOT", "GOTOOLDIR"}, kept...)...)
	var settings map[string]string
	if err == nil {
		err = json.Unmarshal(out, &settings)
	}
	if err != nil {
		return nil, fmt.Errorf("`go env` fails; mend the Go installation: %w", err)
	}
	t.Version, _, _ = strings.Cut(strings.TrimPrefix(settings["GOVERSION"], "devel "), " ")
	t.Version, _, _ = strings.Cut(t.Version, "-")
	if version.Compare(t.Version, Oldest) < 0 {
		return nil, fmt.Errorf("the Go on PATH is %s; install %s or later from https://go.dev/dl", t.Version, Oldest)
	}

	t.command = filepath.Join(settings["GOROOT"], "bin", "go")
	t.linker = filepath.Join(settings["GOTOOLDIR"], "link")
	t.env = slices.DeleteFunc(system.ToolEnvironment(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasPrefix(name, "GO") && !strings.Contains(name, "_") || strings.HasPrefix(name, "GO_") || strings.HasPrefix(name, "CGO_")
	})
	t.env = append(t.env, "GOENV=off", "GOWORK=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOTMPDIR="+scratch)
	for _, name := range kept {
		t.env = append(t.env, name+"="+settings[name])
	}
	return t, nil
}

// Run returns the standard output of a go command. Its error is the standard error.
func (t *Tool) Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return run(ctx, dir, t.env, t.command, args)
}

// Link runs Go's linker on one core, since several links run at once. Its error is the standard error.
func (t *Tool) Link(ctx context.Context, dir string, args ...string) error {
	_, err := run(ctx, dir, append(slices.Clip(t.env), "GOMAXPROCS=1"), t.linker, args)
	return err
}

// WorkingIn is the same toolchain with another folder for its temporary files.
func (t *Tool) WorkingIn(dir string) *Tool {
	other := *t
	other.env = append(slices.Clip(t.env), "GOTMPDIR="+dir)
	return &other
}

func run(ctx context.Context, dir string, env []string, command string, args []string) ([]byte, error) {
	var complaints bytes.Buffer
	cmd := system.Command(ctx, command, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(slices.Clip(env), "PWD="+dir), &complaints
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && complaints.Len() > 0:
		return out, errors.New(strings.TrimSpace(complaints.String()))
	}
	return out, err
}

// A Download is a released module in the module cache.
type Download struct {
	Version, Sum string
	// Zip is the module's archive. Dir has it unpacked, unless its go line is newer than the toolchain.
	Zip, Dir string
	Error    string
}

// Download fetches a module, unless the module cache has it.
func (t *Tool) Download(ctx context.Context, path, query string) (Download, error) {
	out, err := t.Run(ctx, t.scratch, "mod", "download", "-json", path+"@"+query)
	var download Download
	if json.Unmarshal(out, &download) == nil && download.Error != "" {
		err = errors.New(download.Error)
		if download.Sum != "" && strings.Contains(download.Error, " requires go >= ") {
			err = nil // The archive was fetched and verified all the same.
		}
	}
	return download, err
}
