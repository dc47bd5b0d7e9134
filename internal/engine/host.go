package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/git"
)

// A Host is a module that embeds an engine, and where its build takes other modules from.
// Unlike an engine's source, its files are left where they are.
type Host struct {
	// HostModule is the identity that evidence records. Its EnginePackage is not known yet.
	evidence.HostModule
	// Path is the folder to run the go command in: Dir, or its place in an exported commit.
	Path string
	// Mains has the host's own module first, and then the other modules of its workspace.
	Mains []*Module
	// Replacements are the replace lines of Mains, and then of go.work. Their folders are absolute.
	Replacements []Replacement
	Vendored     []Vendored
	// Godebug has the GODEBUG defaults of the host's programs. The first is default=goVERSION.
	Godebug []*modfile.Godebug
	// Sums are the lines of its go.work.sum, if it has one.
	Sums []byte
}

// OpenHost reads the module that holds spec, a folder or DIR@REF. A ref is checked out into the new folder checkout.
func OpenHost(ctx context.Context, spec, checkout string) (*Host, error) {
	if isDir(spec) {
		dir, err := realPath(spec)
		if err != nil {
			return nil, err
		}
		h := &Host{Dir: dir}
		if repository, err := git.Open(ctx, dir); err == nil {
			h.Revision, _ = repository.Commit(ctx, "HEAD") // A new repository has none yet.
			changes, _ := repository.Changes(ctx, nil)
			h.Dirty = len(changes) > 0
		}
		return h, h.read(location{dir: dir})
	}
	dir, ref, ok := splitRef(spec)
	if !ok {
		return nil, fmt.Errorf("%q is no folder; name that of a Go module, or DIR@REF", spec)
	}
	at, id, err := export(ctx, dir, ref, checkout)
	if err != nil {
		return nil, err
	}
	h := &Host{Dir: id.Dir, Ref: id.Ref, Revision: id.Revision}
	if err := h.read(at); err != nil {
		return nil, at.atRef(ref, err)
	}
	return h, nil
}

func (h *Host) read(at location) error {
	root := at.moduleRoot()
	if root == "" || !isDir(at.dir) {
		return fmt.Errorf("%s is in no Go module; run this in your module's folder, or name that with --host", at.dir)
	}
	file, err := h.addMain(at, root)
	if err != nil {
		return err
	}
	h.Path, h.Module = at.dir, h.Mains[0].Path
	h.Godebug = godebugOf(file.Go, file.Godebug)
	if work := workFile(at); work != "" {
		if err := h.readWorkspace(at, work); err != nil {
			return err
		}
		root = filepath.Dir(work)
	}
	listed := openVendor(root).listed
	for _, path := range slices.Sorted(maps.Keys(listed)) {
		h.Vendored = append(h.Vendored, listed[path])
	}
	return nil
}

// workFile is the go.work that the go command would use, or "".
func workFile(at location) string {
	switch named := os.Getenv("GOWORK"); named {
	case "off":
		return ""
	case "", "auto":
	default:
		return at.folder("", named)
	}
	if dir := at.nearest("go.work"); dir != "" {
		return filepath.Join(dir, "go.work")
	}
	if inside, err := filepath.Rel(at.top, at.dir); at.original != "" && err == nil {
		// A go.work that git ignores, or that lies above the repository, applies to every commit.
		return workFile(location{dir: filepath.Join(at.original, inside)})
	}
	return ""
}

func (h *Host) readWorkspace(at location, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(path, []byte(strings.TrimPrefix(string(text), "\ufeff")), nil)
	if err != nil {
		return fmt.Errorf("mend this go.work: %w", err)
	}
	root := filepath.Dir(path)
	for _, use := range work.Use {
		dir, err := realPath(at.folder(root, use.Path))
		if err == nil && dir != h.Mains[0].Dir {
			_, err = h.addMain(at, dir)
		}
		if err != nil {
			return fmt.Errorf("%s uses %s: %w", path, use.Path, err)
		}
	}
	h.addReplacements(at, root, work.Replace)
	h.Godebug = godebugOf(work.Go, work.Godebug)
	h.Sums, _ = os.ReadFile(path + ".sum")
	return nil
}

func (h *Host) addMain(at location, dir string) (*modfile.File, error) {
	m, file, err := readModule("", dir)
	if err != nil {
		return nil, err
	}
	h.Mains = append(h.Mains, m)
	h.addReplacements(at, dir, file.Replace)
	return file, nil
}

func (h *Host) addReplacements(at location, root string, lines []*modfile.Replace) {
	for _, line := range lines {
		target := line.New
		if target.Version == "" {
			target = module.Version{Path: at.folder(root, target.Path)}
		}
		h.Replacements = append(h.Replacements, Replacement{line.Old, target})
	}
}

// godebugOf puts the GODEBUG default that a go line implies before given. A missing go line counts as 1.20.
func godebugOf(line *modfile.Go, given []*modfile.Godebug) []*modfile.Godebug {
	version := cmp.Or(line, &modfile.Go{Version: "1.20"}).Version
	return append([]*modfile.Godebug{{Key: "default", Value: "go" + version}}, given...)
}

// FilesDigest hashes the files of the host's module, except for hidden folders and the folder except.
func (h *Host) FilesDigest(except string) (string, error) {
	except, _ = realPath(except)
	root := h.Mains[0].Dir
	var names []string
	err := filepath.WalkDir(root, func(path string, item fs.DirEntry, err error) error {
		if err != nil || item.IsDir() && path != root && (path == except || strings.HasPrefix(item.Name(), ".")) {
			return fs.SkipDir
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			names = append(names, path)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return os.Open(name) })
}
