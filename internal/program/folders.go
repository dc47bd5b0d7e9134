package program

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/system"
)

// This file makes temporary folders that are removed even after a run is killed.

const (
	folderPrefix = "embedbench-"
	// lockName is a file in a workspace's folder, locked for as long as its run lives.
	lockName = "embedbench.lock"
)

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

// makeFolder makes a locked folder in TMPDIR, after it has removed those of runs that were killed.
func makeFolder() (dir string, lock *os.File, err error) {
	temporary, err := filepath.Abs(os.TempDir())
	if err == nil {
		temporary, err = filepath.EvalSymlinks(temporary)
	}
	if err == nil {
		removeAbandoned(temporary)
		dir, err = os.MkdirTemp(temporary, folderPrefix)
	}
	if err == nil {
		lock, err = lockFolder(dir)
	}
	return dir, lock, err
}

// checkoutFolder returns the folder in which to check out a host commit. A test binary embeds its source path, so caching
// needs the same path in every run. If another run holds that path, it falls back to p.Dir.
func (w *Workspace) checkoutFolder(p *Info, host string) string {
	if info, err := os.Stat(host); err == nil && info.IsDir() || build.CacheRoot() == "" {
		return p.Dir
	}
	absolute, _ := filepath.Abs(host)
	root := filepath.Join(build.CacheRoot(), "embedbench-hosts")
	removeAbandoned(root)
	dir := filepath.Join(root, fmt.Sprintf("%s%s-%.8x", folderPrefix, p.Side, sha256.Sum256([]byte(absolute))))
	if os.MkdirAll(root, 0o700) != nil || os.Mkdir(dir, 0o700) != nil {
		return p.Dir
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return p.Dir
	}
	p.release = sync.OnceFunc(func() {
		_ = removeFolder(dir) // A later run removes what is left.
		_ = lock.Close()
	})
	w.releases = append(w.releases, p.release)
	return dir
}
