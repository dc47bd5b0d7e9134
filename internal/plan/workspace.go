// Package plan has one plan for each command. All use the same steps: read the
// engines, build and verify workers, collect evidence, and gate it.
package plan

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/collect"
	"github.com/embedbench/embedbench/internal/config"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/progress"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/system"
)

const (
	folderPrefix = "embedbench-"
	// lockName is a file in a workspace's folder, locked for as long as its run lives.
	lockName = "embedbench.lock"
)

// Settings are what every plan shares.
type Settings struct {
	// Runner is embedbench's own version.
	Runner string
	// Meter shows progress. It may be nil.
	Meter *progress.Meter
	Seed  evidence.Seed
	collect.Options
	// Build has settings of both sides, and SideBuild those of one, which win. Each is KEY=VALUE.
	Build      []string
	SideBuild  side.Pair[[]string]
	Benchmarks Benchmarks
	// Config is the settings file that the flags came from. It is never nil, though there may be no such file.
	Config *config.File
	// OtherWorkloads is set if the command line selects other scripts or benchmarks than that file does.
	OtherWorkloads bool
}

// A Workspace is the private folder and the cores of one command.
type Workspace struct {
	Settings
	dir     string
	sampler *collect.Sampler
	// tool and cache are nil until a plan needs to build.
	tool  *gotool.Tool
	cache *build.Cache
	// releases remove what the sides keep outside dir.
	releases []func()
}

// Within runs a plan in a new workspace, and then removes that. A failure to
// remove it is only reported as progress: it must not cost the user the outcome.
func Within[T any](settings Settings, run func(*Workspace) (T, error)) (result T, err error) {
	w := &Workspace{Settings: settings}
	sampler, release, err := collect.NewSampler(settings.Options, settings.Meter)
	if err != nil {
		return result, err
	}
	defer release()
	w.sampler = sampler

	lock, err := w.makeFolder()
	if err != nil {
		return result, fmt.Errorf("%w; set TMPDIR to a folder with some room", err)
	}
	defer lock.Close()
	defer func() {
		for _, release := range w.releases {
			release()
		}
		w.cache.Trim()
		if err := removeFolder(w.dir); err != nil {
			w.Meter.Phase(fmt.Sprintf("cannot remove the temporary folder %q; a later run will try again", w.dir), 0)
		}
		w.Meter.Clear()
	}()
	return run(w)
}

// makeFolder makes the workspace's folder, after removing those of runs that were killed.
func (w *Workspace) makeFolder() (lock *os.File, err error) {
	temporary, err := filepath.Abs(os.TempDir())
	if err == nil {
		temporary, err = filepath.EvalSymlinks(temporary)
	}
	if err != nil {
		return nil, err
	}
	removeAbandoned(temporary)
	if w.dir, err = os.MkdirTemp(temporary, folderPrefix); err != nil {
		return nil, err
	}
	return lockFolder(w.dir)
}

// lockFolder marks a new folder as in use until the file is closed. If it cannot, it removes the folder.
func lockFolder(dir string) (lock *os.File, err error) {
	// The file gets its name only once it is locked, so no other run can find it free.
	if lock, err = os.CreateTemp(dir, "lock-"); err == nil {
		system.LockedByAnother(lock)
		err = os.Rename(lock.Name(), filepath.Join(dir, lockName))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return lock, nil
}

// removeAbandoned removes the workspaces whose lock nobody holds. Nothing else has such a lock file.
func removeAbandoned(temporary string) {
	listing, _ := os.ReadDir(temporary)
	for _, item := range listing {
		if !item.IsDir() || !strings.HasPrefix(item.Name(), folderPrefix) {
			continue
		}
		dir := filepath.Join(temporary, item.Name())
		if lock, err := os.Open(filepath.Join(dir, lockName)); err == nil {
			if system.IsOwnAndUnlocked(lock) {
				_ = removeFolder(dir)
			}
			_ = lock.Close()
		}
	}
}

// removeFolder removes a workspace's lock file last, so that a later run can finish what this one cannot.
func removeFolder(dir string) error {
	listing, err := os.ReadDir(dir)
	for _, item := range listing {
		if item.Name() != lockName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, item.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
