package plan

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/embedbench/embedbench/internal/build"
)

// checkoutFolder is where a side's host goes if it is a commit. A test binary has its source's path in it, so only
// a path that is the same in every run lets Go's cache and ours serve it. If another run has that, the side's own folder will do.
func (w *Workspace) checkoutFolder(b *builtSide, spec string) string {
	if info, err := os.Stat(spec); err == nil && info.IsDir() || build.CacheRoot() == "" {
		return b.dir
	}
	absolute, _ := filepath.Abs(spec)
	root := filepath.Join(build.CacheRoot(), "embedbench-hosts")
	removeAbandoned(root)
	dir := filepath.Join(root, fmt.Sprintf("%s%s-%.8x", folderPrefix, b.of, sha256.Sum256([]byte(absolute))))
	if os.MkdirAll(root, 0o700) != nil || os.Mkdir(dir, 0o700) != nil {
		return b.dir
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return b.dir
	}
	b.release = sync.OnceFunc(func() {
		_ = removeFolder(dir) // A later run removes what is left.
		_ = lock.Close()
	})
	w.releases = append(w.releases, b.release)
	return dir
}

// remove deletes a side's files before its workspace ends.
func (b *builtSide) remove() {
	_ = os.RemoveAll(b.dir)
	if b.release != nil {
		b.release()
	}
}
