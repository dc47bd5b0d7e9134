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
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/embedbench/embedbench/internal/system"
)

var (
	// ErrNoRepository is the error of Open for a folder that git does not know.
	ErrNoRepository = errors.New("not in a git repository")
	// ErrNotTrusted is the error of Open for a repository that belongs to another user, and is not in safe.directory.
	ErrNotTrusted = errors.New("git does not trust this repository, as another user owns it")
)

func run(ctx context.Context, dir string, args ...string) (string, error) {
	return runWith(ctx, dir, nil, args...)
}

// runWith runs git with more environment variables, and returns its standard output.
func runWith(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	settings := []string{
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false", "-C", dir,
	}
	cmd := system.Command(ctx, "git", append(settings, args...)...)
	cmd.Stderr = &stderr
	// Without optional locks, `git status` leaves the index as it is.
	cmd.Env = slices.Concat(system.ToolEnvironment(), []string{"GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"}, env)
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%w as far as embedbench can tell: install git", ErrNoRepository)
	case err != nil && strings.Contains(stderr.String(), "not a git repository"):
		return "", ErrNoRepository
	case err != nil && strings.Contains(stderr.String(), "safe.directory"):
		_, remedy, _ := strings.Cut(stderr.String(), "git config")
		return "", fmt.Errorf("%w; if you trust it, run `git config %s`", ErrNotTrusted, strings.TrimSpace(remedy))
	case err != nil:
		return "", fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Oldest is the first git that can check a commit out as Export does.
const Oldest = "2.31"

var versionNumber = regexp.MustCompile(`\d+\.\d+`)

// checkVersion refuses a git before Oldest.
func checkVersion(ctx context.Context) error {
	text, err := run(ctx, ".", "version")
	if found := versionNumber.FindString(text); found != "" && semver.Compare("v"+found, "v"+Oldest) < 0 {
		return fmt.Errorf("this is git %s, and naming a commit needs git %s or later; upgrade it, or check the commit out "+
			"in a folder of its own and name that", found, Oldest)
	}
	return err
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
	case checkVersion(ctx) != nil:
		return "", checkVersion(ctx)
	case r.IsShallow(ctx):
		return "", fmt.Errorf("%s is a shallow clone that lacks %q; "+
			"fetch it with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'` "+
			"and name it as origin/BRANCH, or give actions/checkout `fetch-depth: 0`", r.Root, ref)
	}
	return "", fmt.Errorf("%s has no branch, tag or commit %q; check the name with `git branch -a`, or fetch it", r.Root, ref)
}

// IsShallow reports whether part of the history is missing.
func (r Repository) IsShallow(ctx context.Context) bool {
	answer, _ := run(ctx, r.Root, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// An indexEntry is one path of the index.
type indexEntry struct{ object, path string }

// The modes of a submodule and of a symbolic link.
const submoduleMode, symlinkMode = "160000", "120000"

// indexed lists the index's entries of one mode.
func (r Repository) indexed(ctx context.Context, mode string) (entries []indexEntry, err error) {
	listing, err := run(ctx, r.Root, "ls-files", "--stage", "-z")
	for line := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) > 1 && fields[0] == mode {
			entries = append(entries, indexEntry{fields[1], path})
		}
	}
	return entries, err
}

// status lists the changes in the tree and in its submodules at any depth, whatever those are set to ignore.
func (r Repository) status(ctx context.Context) (changes []string, err error) {
	status, err := run(ctx, r.Root, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
	if err != nil || status != "" {
		return strings.Split(status, "\n"), err
	}
	submodules, err := r.indexed(ctx, submoduleMode)
	for _, submodule := range submodules {
		inner := Repository{filepath.Join(r.Root, submodule.path)}
		if _, err := os.Stat(filepath.Join(inner.Root, ".git")); err != nil {
			continue // It is not checked out.
		}
		more, err := inner.status(ctx)
		if err != nil {
			return nil, err
		}
		for _, change := range more {
			changes = append(changes, change+" in "+submodule.path)
		}
	}
	return changes, err
}

// Changes lists how the working tree differs from HEAD. It also lists any of sources, which are relative to Root,
// that is ignored or marked assume-unchanged: `git status` misses such a file, but it is still compiled.
func (r Repository) Changes(ctx context.Context, sources []string) ([]string, error) {
	if changes, err := r.status(ctx); err != nil || len(changes) > 0 {
		return changes, err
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

// Suspects lists the commits that are reachable from bad and from no good commit, bad included. The best commit to
// bisect at comes first.
func (r Repository) Suspects(ctx context.Context, bad string, good []string) ([]string, error) {
	listing, err := run(ctx, r.Root, slices.Concat([]string{"rev-list", "--bisect-all", bad, "--not"}, good, []string{"--"})...)
	var commits []string
	for line := range strings.Lines(listing) {
		commits = append(commits, strings.Fields(line)[0])
	}
	return commits, err
}

// A LogEntry is a commit's full name and the first line of its message.
type LogEntry struct{ Name, Subject string }

// FirstParents lists the first-parent commits in base..tip, oldest first. Of more than most, it keeps the latest.
func (r Repository) FirstParents(ctx context.Context, base, tip string, most int) (entries []LogEntry, err error) {
	listing, err := run(ctx, r.Root, "log", "--first-parent", "--reverse", "--no-show-signature", "--format=%H %s",
		fmt.Sprint("--max-count=", most), tip, "--not", base, "--")
	for line := range strings.Lines(listing) {
		name, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		entries = append(entries, LogEntry{name, subject})
	}
	return entries, err
}

// LastEdit finds the latest commit, up to ref, that changed a line of a file matching an extended regular
// expression. Adding the file does not count. An empty ref means the working tree, where the edit may be
// uncommitted.
func (r Repository) LastEdit(ctx context.Context, ref, path, pattern string) (commit string, uncommitted bool) {
	edits := []string{"--diff-filter=M", "--no-textconv", "--no-ext-diff", "-G" + pattern}
	if ref == "" {
		ref = "HEAD"
		if changed, _ := run(ctx, r.Root, slices.Concat([]string{"diff", "--name-only"}, edits, []string{ref, "--", path})...); changed != "" {
			return "", true
		}
	}
	commit, _ = run(ctx, r.Root, slices.Concat([]string{"log", "-1", "--format=%H", "--no-show-signature", "--no-patch",
		"--first-parent", "--diff-merges=first-parent"}, edits, []string{"--end-of-options", ref, "--", path})...)
	commit, _, _ = strings.Cut(commit, "\n")
	return commit, false
}

// FileAt is the content that a file, given by its absolute path, has in a commit.
func (r Repository) FileAt(ctx context.Context, commit, path string) (string, error) {
	relative, _ := Inside(r.Root, path)
	return run(ctx, r.Root, "cat-file", "blob", commit+":"+filepath.ToSlash(relative))
}
