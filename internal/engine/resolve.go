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

	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/workersource"
)

const forms = "name a release (v1.1.2), module@version, a folder with GopherLua's source, or DIR@REF"

// Resolve reads the engine that spec names. An empty spec is the frozen
// reference. A git ref is checked out into the new folder checkout.
func Resolve(ctx context.Context, tool *gotool.Tool, spec, checkout string) (*Engine, error) {
	if spec == "" {
		return frozen(ctx, tool)
	}
	if semver.IsValid(spec) && (semver.Canonical(spec) == spec || !isDir(spec)) {
		return release(ctx, tool, Upstream, spec)
	}
	if isDir(spec) {
		return Open(ctx, spec)
	}
	// Folder names and refs can both hold an @.
	for at := len(spec) - 1; at > 0; at-- {
		if spec[at] == '@' && isDir(spec[:at]) {
			return atRef(ctx, spec[:at], spec[at+1:], checkout)
		}
	}
	if path, version, ok := strings.Cut(spec, "@"); ok && module.CheckPath(path) == nil {
		return release(ctx, tool, path, version)
	}
	return nil, fmt.Errorf("%q is no folder and no version; %s", spec, forms)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func frozen(ctx context.Context, tool *gotool.Tool) (*Engine, error) {
	version, sum := workersource.Frozen(Upstream)
	e, err := release(ctx, tool, Upstream, version)
	if err == nil && e.Sum != sum {
		return nil, fmt.Errorf("the frozen reference should have the sum %s and has %s; check GOPROXY and run `go clean -modcache`", sum, e.Sum)
	}
	return e, err
}

func release(ctx context.Context, tool *gotool.Tool, path, query string) (*Engine, error) {
	download, err := tool.Download(ctx, path, query)
	if err != nil {
		return nil, fmt.Errorf("cannot get %s@%s; check the network, and the version with `go list -m -versions %s`: %w", path, query, path, err)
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
func Open(ctx context.Context, dir string) (*Engine, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	e, err := readSettled(location{dir: dir})
	if err != nil {
		return nil, err
	}
	e.Dir = dir
	repository, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return e, nil
	} else if err != nil {
		return nil, err
	}
	e.Revision, _ = repository.Commit(ctx, "HEAD") // A new repository has none yet.
	e.Changes, err = repository.Changes(ctx, e.pathsFrom(repository.Root))
	e.Dirty = len(e.Changes) > 0
	return e, err
}

// readSettled reads until two readings agree, so that an edit cannot land in the middle of one.
func readSettled(at location) (*Engine, error) {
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

func atRef(ctx context.Context, dir, ref, checkout string) (*Engine, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	repository, err := git.Open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%w; DIR@REF needs one", err)
	}
	commit, err := repository.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := repository.Export(ctx, commit, checkout); err != nil {
		return nil, err
	}
	inside, err := filepath.Rel(repository.Root, dir)
	if err != nil {
		return nil, err
	}
	if checkout, err = realPath(checkout); err != nil {
		return nil, err
	}
	e, err := read(location{dir: filepath.Join(checkout, inside), top: checkout, original: repository.Root})
	if err != nil {
		return nil, fmt.Errorf("at %s: %s", ref, strings.ReplaceAll(err.Error(), checkout, repository.Root))
	}
	e.Dir, e.Ref, e.Revision = dir, ref, commit
	return e, nil
}
