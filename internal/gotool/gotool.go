// Package gotool runs the go command with none of the user's build settings.
package gotool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/system"
)

// Oldest is the first Go that can build the worker.
const Oldest = "go1.24"

// inheritedSettings say where modules come from and where caches are. None changes what a build produces.
var inheritedSettings = []string{
	"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE", "GOVCS", "GOAUTH",
	"GOPATH", "GOMODCACHE", "GOCACHE", "GOCACHEPROG",
}

var savedSetting = regexp.MustCompile(`(?m)^[A-Z_0-9]+=[^\r\n]*`)

// A Tool is the user's Go toolchain.
type Tool struct {
	// Version is such as "go1.26.8".
	Version string
	// Root, ModuleCache and BuildCache are GOROOT, GOMODCACHE and GOCACHE.
	Root, ModuleCache, BuildCache string
	// UserFlags and UserCgo are the user's GOFLAGS and CGO_ENABLED, which a Tool does not apply by itself.
	UserFlags, UserCgo string

	command string
	linker  string
	scratch string
	env     []string
}

// Find locates the toolchain of a go executable, or with "" that on PATH. Its temporary files go into scratch.
func Find(ctx context.Context, executable, scratch string) (*Tool, error) {
	env := append(system.ToolEnvironment(), "GOWORK=off", "GOEXPERIMENT=none")
	command, err := exec.LookPath(cmp.Or(executable, "go"))
	switch {
	case err != nil && executable == "":
		return nil, fmt.Errorf("no Go toolchain is on PATH; install %s or later from https://go.dev/dl", Oldest)
	case err != nil:
		return nil, fmt.Errorf("the setting go= must name a go executable: %w", err)
	case executable != "":
		command, _ = filepath.Abs(command)
		env = append(env, "GOTOOLCHAIN=local", "GOROOT=") // It is this Go that is wanted, and not one that it would switch to.
	}
	// Each Go has a folder of its own, as it writes its version into the go.mod there.
	if scratch, err = os.MkdirTemp(scratch, "go-"); err != nil {
		return nil, err
	}
	// This keeps go from finding a module of the user's above the scratch folder.
	if err := os.WriteFile(filepath.Join(scratch, "go.mod"), []byte("module scratch\n"), 0o600); err != nil {
		return nil, err
	}
	t := &Tool{command: command, scratch: scratch, env: env}
	args := []string{"env", "-json", "GOVERSION", "GOROOT", "GOTOOLDIR", "GOFLAGS", "CGO_ENABLED", "GOENV"}
	out, err := t.Run(ctx, scratch, append(args, inheritedSettings...)...)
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
		return nil, fmt.Errorf("%s is %s; install %s or later from https://go.dev/dl", command, t.Version, Oldest)
	}

	t.Root, t.ModuleCache, t.BuildCache = settings["GOROOT"], settings["GOMODCACHE"], settings["GOCACHE"]
	t.UserFlags, t.UserCgo = settings["GOFLAGS"], settings["CGO_ENABLED"]
	t.command = filepath.Join(settings["GOROOT"], "bin", "go")
	t.linker = filepath.Join(settings["GOTOOLDIR"], "link")
	// Keep the cgo settings that `go env -w` saved. The environment comes later, and so overrides them.
	saved, _ := os.ReadFile(settings["GOENV"])
	t.env = slices.DeleteFunc(slices.Concat(savedSetting.FindAllString(string(saved), -1), system.ToolEnvironment()), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasPrefix(name, "GO") && !strings.Contains(name, "_") || strings.HasPrefix(name, "GO_")
	})
	// Set GOROOT, or go could resolve a symbolic link in it, and the overlay's paths would not match.
	t.env = append(t.env, "GOROOT="+t.Root, "GOENV=off", "GOWORK=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOTMPDIR="+scratch)
	for _, name := range inheritedSettings {
		t.env = append(t.env, name+"="+settings[name])
	}
	return t, nil
}

// OtherGoFor is the go executable that the user's go switches to in a folder, because of the go and toolchain
// lines there. It is empty if that is this Tool, or if go cannot tell; a build then says what is wrong.
func (t *Tool) OtherGoFor(ctx context.Context, dir string) string {
	out, err := (&Tool{command: "go", env: system.ToolEnvironment()}).Run(ctx, dir, "env", "GOROOT")
	if root := strings.TrimSpace(string(out)); err == nil && root != t.Root {
		return filepath.Join(root, "bin", "go")
	}
	return ""
}

// Run returns the standard output of a go command. Its error is the standard error.
func (t *Tool) Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	out, _, err := t.run(ctx, dir, t.command, args)
	return out, err
}

// With is the same toolchain with more environment variables, each as NAME=VALUE.
func (t *Tool) With(env ...string) *Tool {
	other := *t
	other.env = slices.Concat(t.env, env)
	return &other
}

func (t *Tool) run(ctx context.Context, dir, command string, args []string) (out []byte, log string, err error) {
	var stderr bytes.Buffer
	cmd := system.Command(ctx, command, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(slices.Clip(t.env), "PWD="+dir), &stderr
	out, err = cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, "", context.Cause(ctx)
	case err != nil && stderr.Len() > 0:
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	return out, stderr.String(), err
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

var flagInList = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// SplitFlags splits GOFLAGS as the go command does: at spaces, but for those within a flag that is quoted whole.
func SplitFlags(list string) []string {
	flags := flagInList.FindAllString(list, -1)
	for i, flag := range flags {
		if flag[0] == '"' || flag[0] == '\'' {
			flags[i] = strings.Trim(flag, flag[:1])
		}
	}
	return flags
}
