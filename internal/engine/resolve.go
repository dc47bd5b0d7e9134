package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/mod/zip"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/workersource"
)

const forms = "name a release (v1.1.2), module@version, a folder with GopherLua's source, or DIR@REF"

// Resolve reads the engine that spec names. An empty spec is the frozen
// reference. A git ref is checked out into the new folder checkout, whose parent must exist.
func Resolve(ctx context.Context, tool *gotool.Tool, spec, checkout string) (*Source, error) {
	if spec == "" {
		return frozen(ctx, tool, checkout)
	}
	if semver.IsValid(spec) && (semver.Canonical(spec) == spec || !isDir(spec)) {
		return release(ctx, tool, evidence.Upstream, spec, checkout)
	}
	if isDir(spec) {
		return Open(ctx, spec)
	}
	if dir, ref, ok := splitRef(spec); ok {
		return atRef(ctx, dir, ref, checkout)
	}
	if path, version, ok := strings.Cut(spec, "@"); ok && module.CheckPath(path) == nil {
		return release(ctx, tool, path, version, checkout)
	}
	return nil, fmt.Errorf("%q is no folder and no version; %s", spec, forms)
}

// splitRef reads DIR@REF. Folder names and refs can both hold an @.
func splitRef(spec string) (dir, ref string, ok bool) {
	for at := len(spec) - 1; at > 0; at-- {
		if spec[at] == '@' && isDir(spec[:at]) {
			return spec[:at], spec[at+1:], true
		}
	}
	return "", "", false
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func frozen(ctx context.Context, tool *gotool.Tool, checkout string) (*Source, error) {
	version, sum := workersource.Frozen(evidence.Upstream)
	e, err := release(ctx, tool, evidence.Upstream, version, checkout)
	if err == nil && e.Sum != sum {
		return nil, fmt.Errorf("the frozen reference should have the sum %s and has %s; "+
			"check GOPROXY and run `go clean -modcache`", sum, e.Sum)
	}
	return e, err
}

func release(ctx context.Context, tool *gotool.Tool, path, query, checkout string) (*Source, error) {
	download, err := tool.Download(ctx, path, query)
	if err != nil {
		return nil, fmt.Errorf("cannot get %s@%s; check the network, and the version with `go list -m -versions %s`: %w",
			path, query, path, err)
	}
	if download.Dir == "" { // The go command does not unpack a module that asks for a newer Go.
		download.Dir = checkout
		if err := zip.Unzip(checkout, module.Version{Path: path, Version: download.Version}, download.Zip); err != nil {
			return nil, err
		}
	}
	e, err := read(location{dir: download.Dir, top: download.Dir})
	if err != nil {
		return nil, fmt.Errorf("%s@%s: %w", path, query, err)
	}
	e.Origin, e.Version, e.Sum = path, download.Version, download.Sum
	return e, nil
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Open reads the engine in a folder as it is now. It needs no Go toolchain.
func Open(ctx context.Context, dir string) (*Source, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	e, err := readStable(location{dir: dir})
	if err != nil {
		return nil, err
	}
	e.Dir = dir
	repository, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) || errors.Is(err, git.ErrNotTrusted) {
		e.NoRevision = err
		return e, nil
	} else if err != nil {
		return nil, err
	}
	e.Revision, _ = repository.Commit(ctx, "HEAD") // A new repository has none yet.
	e.Changes, err = repository.Changes(ctx, e.pathsFrom(repository.Root))
	e.Dirty = len(e.Changes) > 0
	return e, err
}

// readStable reads the engine until two reads give the same digest, so that it never returns half of an edit.
func readStable(at location) (*Source, error) {
	previous := ""
	for range 10 {
		e, err := read(at)
		if err != nil || e.Digest == previous {
			return e, err
		}
		previous = e.Digest
	}
	return nil, fmt.Errorf("the source in %s keeps changing; stop what writes to it, or name a commit as DIR@REF", at.dir)
}

func atRef(ctx context.Context, dir, ref, checkout string) (*Source, error) {
	at, id, err := export(ctx, dir, ref, checkout)
	if err != nil {
		return nil, err
	}
	e, err := read(at)
	if err != nil {
		return nil, at.atRef(ref, err)
	}
	e.Dir, e.Ref, e.Revision = id.Dir, id.Ref, id.Revision
	return e, nil
}

// export checks out a ref of the repository that holds dir, into the new folder checkout. It returns the location
// of dir in the checkout, and an identity with Dir, Ref and Revision set.
func export(ctx context.Context, dir, ref, checkout string) (at location, id evidence.Engine, err error) {
	dir, noDir := realPath(dir)
	parent, noParent := realPath(filepath.Dir(checkout))
	if err := errors.Join(noDir, noParent); err != nil {
		return at, id, err
	}
	checkout = filepath.Join(parent, filepath.Base(checkout))
	repository, err := git.Open(ctx, dir)
	if err != nil {
		return at, id, fmt.Errorf("DIR@REF needs a repository that git can read: %w", err)
	}
	commit, err := repository.Commit(ctx, ref)
	if err != nil {
		return at, id, err
	}
	missing, err := repository.Export(ctx, commit, checkout)
	if err != nil {
		return at, id, err
	}
	inside, err := filepath.Rel(repository.Root, dir)
	at = location{dir: filepath.Join(checkout, inside), top: checkout, original: repository.Root, missing: missing}
	return at, evidence.Engine{Dir: dir, Ref: ref, Revision: commit}, err
}

// atRef adds the ref to an error, and replaces the temporary checkout's path with the user's own folder.
func (l location) atRef(ref string, err error) error {
	return fmt.Errorf("at %s: %s", ref, strings.ReplaceAll(err.Error(), l.top, l.original))
}
