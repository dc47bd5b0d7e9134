package build

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/workersource"
)

// A hostWorkspace is a go.work and an overlay of our own. Together they give a host module
// another engine and the harness, without a change to any of its files.
type hostWorkspace struct {
	tool Toolchain
	host *engine.Host
	// dir holds the go.work and the overlay's files.
	dir string
	// stubRoot holds empty module folders for the overlay to fill. It lies in GOCACHE and never moves, because Go's
	// build cache is also keyed by a package's folder.
	stubRoot string

	// overlay maps a file's path to the content that the build sees instead. A nil content hides the file.
	overlay      map[string][]byte
	replacements []engine.Replacement
	// requires are modules that must be in the build, whatever the host's go.mod lists.
	requires []module.Version
	sums     []byte
}

func newHostWorkspace(tool Toolchain, host *engine.Host, dir string) (*hostWorkspace, error) {
	stubRoot := filepath.Join(tool.BuildCache, "embedbench-shells")
	w := &hostWorkspace{tool: tool, host: host, dir: dir, stubRoot: stubRoot, overlay: map[string][]byte{}, sums: host.Sums}
	for _, r := range host.Replacements {
		w.replace(r.Old, r.New)
	}
	// A workspace ignores a module's vendor folder, so each vendored module gets a replace line.
	for _, v := range host.Vendored {
		w.overlay[filepath.Join(v.Dir, "go.mod")] = tool.goModOf(&engine.Module{Path: v.Path, GoVersion: v.GoVersion})
		w.replace(module.Version{Path: v.Path}, module.Version{Path: v.Dir})
		w.requires = append(w.requires, v.Version)
	}
	return w, w.hookTesting()
}

// hookTesting overlays testing/benchmark.go with a copy that calls the harness.
func (w *hostWorkspace) hookTesting() error {
	root := w.tool.Root
	// Go refuses overlays in its module cache, where downloaded toolchains are, so reach GOROOT through a symlink.
	if inside, err := filepath.Rel(w.tool.ModuleCache, root); err == nil && filepath.IsLocal(inside) {
		root = filepath.Join(w.stubRoot, fmt.Sprintf("goroot-%.8x", sha256.Sum256([]byte(root))))
		if err := errors.Join(os.MkdirAll(w.stubRoot, 0o700), os.Symlink(w.tool.Root, root)); err != nil &&
			!errors.Is(err, fs.ErrExist) {
			return err
		}
		w.tool.Tool = w.tool.With("GOROOT=" + root)
	}
	name := filepath.Join(root, "src", "testing", "benchmark.go")
	text, err := os.ReadFile(name)
	if err == nil {
		w.overlay[name], err = withHooks(text)
	}
	return err
}

// replace adds a replace line, which wins over the earlier ones for that module.
func (w *hostWorkspace) replace(old, target module.Version) {
	w.replacements = slices.DeleteFunc(w.replacements, func(r engine.Replacement) bool {
		return r.Old == old || r.Old.Path == old.Path && old.Version == ""
	})
	if old.Version != "" || w.mainModule(old.Path) == nil { // Go refuses to replace all versions of a workspace's module.
		w.replacements = append(w.replacements, engine.Replacement{Old: old, New: target})
	}
}

// mainModule returns the module of the host's workspace that has this path, or nil.
func (w *hostWorkspace) mainModule(modulePath string) *engine.Module {
	if at := slices.IndexFunc(w.host.Mains, func(m *engine.Module) bool { return m.Path == modulePath }); at >= 0 {
		return w.host.Mains[at]
	}
	return nil
}

// addModule overlays a module's files on an empty folder under stubRoot, and returns that folder.
func (w *hostWorkspace) addModule(m *engine.Module) (dir string, err error) {
	dir = filepath.Join(w.stubRoot, m.Path)
	for name, text := range m.Files {
		w.overlay[filepath.Join(dir, name)] = text
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o700)) // The assembler and cgo run there.
	}
	w.overlay[filepath.Join(dir, "go.mod")] = w.tool.goModOf(m)
	return dir, err
}

// harness returns the worker's packages that import no engine, as a module whose go.mod requires w.requires.
func (w *hostWorkspace) harness() *engine.Module {
	m := &engine.Module{Path: workersource.Module, GoVersion: "1.24", Requires: w.requires, Files: map[string][]byte{}}
	for _, name := range workersource.GoFiles() {
		if slices.Contains([]string{"abort", "allocs", "gobench", "harness", "lanes", "marks", "startup", "system"}, path.Dir(name)) {
			m.Files[name] = workersource.Read(name)
		}
	}
	return m
}

// write saves the workspace as it is now, and returns the flag that names its overlay.
func (w *hostWorkspace) write() (overlayFlag string, err error) {
	harness, err := w.addModule(w.harness())
	work := &modfile.WorkFile{Syntax: &modfile.FileSyntax{}}
	edits := []error{err, work.AddGoStmt(strings.TrimPrefix(w.tool.Version, "go")), work.AddUse(harness, "")}
	for _, m := range w.host.Mains {
		edits = append(edits, work.AddUse(m.Dir, ""))
	}
	for _, setting := range w.host.Godebug {
		edits = append(edits, work.AddGodebug(setting.Key, setting.Value))
	}
	for _, r := range w.replacements {
		edits = append(edits, work.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
	}
	files, replace := project{"go.work": modfile.Format(work.Syntax), "go.work.sum": w.sums}, map[string]string{}
	for i, name := range slices.Sorted(maps.Keys(w.overlay)) {
		if replace[name] = ""; w.overlay[name] != nil {
			copied := fmt.Sprintf("overlay/%d-%s", i, filepath.Base(name))
			files[copied], replace[name] = w.overlay[name], filepath.Join(w.dir, copied)
		}
	}
	files["overlay.json"], err = json.Marshal(struct{ Replace map[string]string }{replace})
	return "-overlay=" + filepath.Join(w.dir, "overlay.json"), errors.Join(append(edits, err, files.write(w.dir))...)
}
