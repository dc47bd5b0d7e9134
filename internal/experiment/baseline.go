package experiment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/git"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/side"
)

// WithSettings applies the accept entries and expected gains of the settings file. An entry that is also in the
// reference's copy of the file has already been merged, so it lapses: it no longer applies.
func (s Spec) WithSettings(ctx context.Context, file *config.File, programs side.Pair[program.Program]) (_ Spec, err error) {
	reference := programs.Reference.About()
	baseline := config.Baseline{Path: referenceCopy(ctx, file, cmp.Or(programs.Candidate, programs.Reference).About(), reference)}
	if reference.Host != nil && reference.Version.Engine == "" && reference.Version.Host == "" && file.CanLapse() {
		baseline.AtUpgrade, err = configAtUpgrade(ctx, file, reference.Host)
	}
	s.Config, s.Gates = file.Against(baseline, s.Gates)
	return s, err
}

// configAtUpgrade returns the settings file as of the last engine change in the host's go.mod, or nil if there is none.
// Its accept entries paid for that upgrade or an earlier one, so they must not excuse a new cost.
func configAtUpgrade(ctx context.Context, file *config.File, host *build.Host) (*config.File, error) {
	repository, err := git.Open(ctx, host.Module.Dir)
	if err != nil {
		return nil, nil
	}
	engineLines := regexp.QuoteMeta(host.Engine.Module) + "|" + regexp.QuoteMeta(host.Module.EnginePackage)
	commit, uncommitted := repository.LastEdit(ctx, host.Module.Ref, host.GoMod(), engineLines)
	switch {
	case uncommitted:
		return file, nil
	case commit == "" && repository.IsShallow(ctx):
		return nil, fmt.Errorf("%s is a shallow clone, so it does not show whether the entries of %s date from an earlier upgrade "+
			"of the engine; run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`", repository.Root, file.Path)
	case commit == "":
		return nil, nil
	}
	path, _ := filepath.Abs(file.Path)
	text, _ := repository.FileAt(ctx, commit, path)
	earlier, _ := config.Parse(file.Path, []byte(text)) // A file that was missing or broken accepted nothing.
	return earlier, nil
}

// referenceCopy is the path of the reference's copy of the settings file, or "" if the reference is a release.
func referenceCopy(ctx context.Context, file *config.File, candidate, reference *program.Info) string {
	// Use the engines' folders, or the hosts' if the reference has its own host. For a commit, referenceDir is the folder
	// that the user named, and referenceFiles is the temporary checkout.
	candidateDir, referenceDir := candidate.Engine.Dir, reference.Engine.Dir
	referenceFiles, isCommit := reference.Engine.PackageDir, reference.Engine.Ref != ""
	if reference.Version.Host != "" {
		candidateDir, referenceDir = candidate.Host.Module.Dir, reference.Host.Module.Dir
		referenceFiles, isCommit = reference.Host.Path(), reference.Host.Module.Ref != ""
	}
	fileDir, err := filepath.Abs(file.Dir())
	if fileDir, _ = filepath.EvalSymlinks(fileDir); err != nil || referenceDir == "" {
		return ""
	}
	// samePathAs maps the settings file's path relative to dir to the same path under referenceFiles.
	samePathAs := func(dir string) string {
		relative, _ := filepath.Rel(dir, fileDir)
		return filepath.Join(referenceFiles, relative, filepath.Base(file.Path))
	}
	_, inCandidate := git.Inside(candidateDir, fileDir)
	switch {
	case isCommit && inRepositoryOf(ctx, referenceDir, fileDir):
		return samePathAs(referenceDir)
	case candidateDir == "":
	case inCandidate, inRepositoryOf(ctx, candidateDir, fileDir) && !inRepositoryOf(ctx, referenceDir, fileDir):
		return samePathAs(candidateDir)
	}
	// The file is in neither side's tree, so fall back to the reference's own settings file, if it has one.
	own := filepath.Join(referenceFiles, config.Name)
	if _, err := os.Stat(own); err != nil {
		return ""
	}
	return own
}

// inRepositoryOf reports whether folder is inside the git repository that contains other.
func inRepositoryOf(ctx context.Context, other, folder string) bool {
	repository, err := git.Open(ctx, other)
	_, inside := git.Inside(repository.Root, folder)
	return err == nil && inside
}
