package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Export makes a new repository at dir with one commit checked out, byte for byte, with its
// submodules. It returns the folders of the submodules whose commits this machine lacks.
func (r Repository) Export(ctx context.Context, commit, dir string) (missing []string, err error) {
	if err := checkVersion(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), os.Mkdir(dir, 0o755)); err != nil {
		return nil, fmt.Errorf("%w; move it away, as a commit is checked out there", err)
	}
	return r.export(ctx, source{r.Root, nil}, commit, dir)
}

// A source is a repository to read objects from: git runs in dir with env.
type source struct {
	dir string
	env []string
}

func (s source) run(ctx context.Context, args ...string) (string, error) {
	return runWith(ctx, s.dir, s.env, args...)
}

// path returns the path of a file in the source's git folder.
func (s source) path(ctx context.Context, name string) (string, error) {
	path, err := s.run(ctx, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.dir, path)
	}
	return path, err
}

func (r Repository) export(ctx context.Context, from source, commit, dir string) (missing []string, err error) {
	if err := checkOut(ctx, from, commit, dir); err != nil {
		return nil, err
	}
	exported := Repository{dir}
	if err := exported.redirectLinks(ctx, r.Root); err != nil {
		return nil, err
	}
	submodules, err := exported.indexed(ctx, submoduleMode)
	for _, submodule := range submodules {
		original, folder := Repository{filepath.Join(r.Root, submodule.path)}, filepath.Join(dir, submodule.path)
		inner, found := original.sourceOf(ctx, from, exported, submodule)
		if !found {
			missing = append(missing, folder)
			continue
		}
		more, err := original.export(ctx, inner, submodule.object, folder)
		if err != nil {
			return nil, err
		}
		missing = append(missing, more...)
		// Only an active submodule has its files listed with the repository's own.
		if _, err := run(ctx, dir, "config", "submodule.active", "."); err != nil {
			return nil, err
		}
	}
	return missing, err
}

// sourceOf finds the repository that has a submodule's commit: the one checked out
// at r, or the one that its parent keeps under the submodule's name.
func (r Repository) sourceOf(ctx context.Context, parent source, exported Repository, submodule indexEntry) (source, bool) {
	gitDirs := []string{filepath.Join(r.Root, ".git")}
	paths, _ := run(ctx, exported.Root, "config", "--file=.gitmodules", "--null", "--get-regexp", `^submodule\..*\.path$`)
	for setting := range strings.SplitSeq(paths, "\x00") {
		key, path, _ := strings.Cut(setting, "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if kept, err := parent.path(ctx, "modules/"+name); err == nil && path == submodule.path && filepath.IsLocal(name) {
			gitDirs = append(gitDirs, kept)
		}
	}
	for _, gitDir := range gitDirs {
		candidate := source{exported.Root, []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + exported.Root, "GIT_NO_LAZY_FETCH=1"}}
		if _, err := candidate.run(ctx, "cat-file", "-e", submodule.object+"^{commit}"); err == nil {
			return candidate, true
		}
	}
	return source{}, false
}

// checkOut makes dir a repository of one commit. It borrows the source's objects while it does, so it
// works for any object format and owner. What a partial clone lacks is fetched into dir, not into the source.
func checkOut(ctx context.Context, from source, commit, dir string) error {
	format, noFormat := from.run(ctx, "rev-parse", "--show-object-format")
	objects, noObjects := from.path(ctx, "objects")
	if err := errors.Join(noFormat, noObjects); err != nil {
		return err
	}
	if _, err := run(ctx, dir, "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	alternates := filepath.Join(dir, ".git", "objects", "info", "alternates")
	err := errors.Join(
		os.WriteFile(alternates, []byte(objects+"\n"), 0o644),
		os.WriteFile(filepath.Join(dir, ".git", "shallow"), []byte(commit+"\n"), 0o644))
	if err != nil {
		return err
	}
	if _, err := run(ctx, dir, "config", "core.autocrlf", "false"); err != nil {
		return err
	}
	if _, err := runWith(ctx, dir, remoteSettings(ctx, from), "checkout", "--quiet", "--detach", commit); err != nil {
		return fmt.Errorf("cannot check %.12s out; if this is a partial clone, its remote must be in reach: %w", commit, err)
	}
	// Copy the borrowed objects, since qualify may read this repository long after the source has changed.
	if _, err := run(ctx, dir, "-c", "pack.window=0", "repack", "-a", "--quiet", "--no-write-bitmap-index"); err != nil {
		return err
	}
	return os.Remove(alternates)
}

// remoteSettings passes on how the source reaches its remotes, as environment variables:
// they can hold credentials, so they go into no file and no command line.
func remoteSettings(ctx context.Context, from source) (env []string) {
	listing, _ := from.run(ctx, "config", "--local", "--includes", "--null", "--get-regexp",
		`^(remote\.|url\.|http\.|credential\.|core\.sshcommand$|extensions\.partialclone$)`)
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for setting := range strings.SplitSeq(listing, "\x00") {
		key, value, ok := strings.Cut(setting, "\n")
		if key == "extensions.partialclone" { // Older versions of git name the remote this way.
			key, value = "remote."+value+".promisor", "true"
		}
		if ok {
			env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
				fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
			count++
		}
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}

// redirectLinks makes symbolic links that lead into the original working tree lead into this one.
func (r Repository) redirectLinks(ctx context.Context, original string) error {
	links, err := r.indexed(ctx, symlinkMode)
	for _, link := range links {
		path := filepath.Join(r.Root, link.path)
		target, _ := os.Readlink(path)
		if inside, ok := Inside(original, target); ok && filepath.IsAbs(target) {
			err = errors.Join(err, os.Remove(path), os.Symlink(filepath.Join(r.Root, inside), path))
		}
	}
	return err
}

// Inside reports whether an absolute path lies under root, and returns it relative to root. It follows symbolic
// links that lead to root, which must have none itself. The path need not exist.
func Inside(root, path string) (relative string, ok bool) {
	path = filepath.Clean(path)
	for dir := path; ; dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved == root {
			relative, err = filepath.Rel(dir, path)
			return relative, err == nil
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	resolved, _ := filepath.EvalSymlinks(path)
	relative, err := filepath.Rel(root, resolved)
	return relative, err == nil && filepath.IsLocal(relative)
}
