// Package git reads the user's repositories. It never writes to one.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/system"
)

// ErrNoRepository is the error of Open for a folder that git does not know.
var ErrNoRepository = errors.New("not in a git repository")

// redirections would point git away from the folder, as they do inside a git hook.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_NAMESPACE",
}

func run(ctx context.Context, dir string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := system.Command(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-C", dir}, args...)...)
	cmd.Stderr = &complaints
	// Without optional locks, `git status` leaves the index as it is.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(redirections, name)
	}), "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%w as far as embedbench can tell: install git", ErrNoRepository)
	case err != nil && strings.Contains(complaints.String(), "not a git repository"):
		return "", ErrNoRepository
	case err != nil:
		return "", fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(complaints.String()), err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// A Repository is a working tree.
type Repository struct {
	// Root has no symbolic links.
	Root string
}

// Open finds the repository that holds a folder.
func Open(ctx context.Context, dir string) (Repository, error) {
	root, err := run(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return Repository{}, fmt.Errorf("%s: %w", dir, err)
	}
	return Repository{root}, nil
}

// Commit is the full name of the commit that a ref stands for.
func (r Repository) Commit(ctx context.Context, ref string) (string, error) {
	commit, err := run(ctx, r.Root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	switch {
	case err == nil || ctx.Err() != nil:
		return commit, err
	case r.IsShallow(ctx):
		return "", fmt.Errorf("%s is a shallow clone that lacks %q; fetch it with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'` "+
			"and name it as origin/BRANCH, or give actions/checkout `fetch-depth: 0`", r.Root, ref)
	}
	return "", fmt.Errorf("%s has no branch, tag or commit %q; check the name with `git branch -a`, or fetch it", r.Root, ref)
}

// IsShallow reports whether part of the history is missing.
func (r Repository) IsShallow(ctx context.Context) bool {
	answer, _ := run(ctx, r.Root, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// Export makes a new repository at dir with one commit checked out, byte for byte.
func (r Repository) Export(ctx context.Context, commit, dir string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), os.Mkdir(dir, 0o755)); err != nil {
		return fmt.Errorf("%w; move it away, as a commit is checked out there", err)
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"config", "core.autocrlf", "false"},
		{"-c", "protocol.version=2", "-c", "protocol.file.allow=always", "-c", "maintenance.auto=false",
			"fetch", "--quiet", "--no-tags", "--depth=1", "--", r.Root, commit},
		{"checkout", "--quiet", "--detach", commit},
	} {
		if _, err := run(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

// Changes lists what keeps the tree from being exactly its commit. Each of the
// sources, relative to Root, must also be a file that `git status` watches: an
// ignored or assume-unchanged one is compiled all the same.
func (r Repository) Changes(ctx context.Context, sources []string) ([]string, error) {
	status, err := run(ctx, r.Root, "status", "--porcelain", "--untracked-files=normal")
	if err != nil || status != "" {
		return strings.Split(status, "\n"), err
	}
	listing, err := run(ctx, r.Root, "ls-files", "-v", "-z", "--recurse-submodules")
	if err != nil {
		return nil, err
	}
	watched := map[string]bool{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if name, ok := strings.CutPrefix(entry, "H "); ok {
			watched[name] = true
		}
	}
	var changes []string
	for _, source := range sources {
		if !watched[source] {
			changes = append(changes, source+" is compiled, but git does not watch it")
		}
	}
	return changes, nil
}

// Subject is the first line of a commit's message.
func (r Repository) Subject(ctx context.Context, commit string) (string, error) {
	return run(ctx, r.Root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")
}

// IsAncestor reports whether the later commit descends from the earlier.
func (r Repository) IsAncestor(ctx context.Context, earlier, later string) bool {
	_, err := run(ctx, r.Root, "merge-base", "--is-ancestor", earlier, later)
	return err == nil
}

// Suspects lists the commits that bad has and no good one has, bad included. The
// one that splits them most evenly comes first.
func (r Repository) Suspects(ctx context.Context, bad string, good []string) ([]string, error) {
	listing, err := run(ctx, r.Root, slices.Concat([]string{"rev-list", "--bisect-all", bad, "--not"}, good, []string{"--"})...)
	var commits []string
	for line := range strings.Lines(listing) {
		commits = append(commits, strings.Fields(line)[0])
	}
	return commits, err
}
