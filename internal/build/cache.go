package build

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

// CacheLimit is the size to which the cache is trimmed after each run.
const CacheLimit = 1 << 30

// A Cache keeps linked workers by the content they were built from. An entry is
// named KEY.SHA256, appears by rename, and is linked or copied out and checked before use,
// so runs need no lock, and a lost or damaged entry only costs a link.
type Cache struct {
	dir   string
	limit int64
}

// CacheRoot is the folder for all that embedbench keeps between runs, or "" if the user has none.
func CacheRoot() string {
	root := os.Getenv("EMBEDBENCH_CACHE")
	if user, err := os.UserCacheDir(); root == "" && err == nil {
		root = filepath.Join(user, "embedbench")
	}
	return root
}

// OpenCache returns the user's cache, or nil if there is no folder for one.
func OpenCache() *Cache {
	dir := filepath.Join(CacheRoot(), "embedbench-links")
	if CacheRoot() == "" || os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	return &Cache{dir, CacheLimit}
}

func (c *Cache) get(key string, of side.Side, out string) (worker.Binary, bool) {
	if c == nil {
		return worker.Binary{}, false
	}
	names, _ := fs.Glob(os.DirFS(c.dir), key+".*")
	for _, name := range names {
		entry := filepath.Join(c.dir, name)
		if binary, err := linkOrCopy(of, entry, out); err == nil && name == key+"."+binary.SHA256 {
			_ = os.Chtimes(entry, time.Time{}, time.Now())
			return binary, true
		}
		_, _ = os.Remove(entry), os.Remove(out)
	}
	return worker.Binary{}, false
}

func (c *Cache) put(key string, binary worker.Binary) {
	if c == nil {
		return
	}
	incoming, err := os.MkdirTemp(c.dir, "incoming-")
	if err != nil {
		return
	}
	defer os.RemoveAll(incoming)
	if copied, err := linkOrCopy(binary.Side, binary.Path, filepath.Join(incoming, key)); err == nil {
		_ = os.Rename(copied.Path, filepath.Join(c.dir, key+"."+binary.SHA256))
	}
}

func keyOf(inputs string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(inputs))) }

// Remember caches text under the key inputs. It leaves a file in the folder scratch.
func (c *Cache) Remember(inputs, scratch string, text []byte) {
	path := filepath.Join(scratch, keyOf(inputs))
	if os.WriteFile(path, text, 0o600) != nil {
		return
	}
	if file, err := sealAndHash("", path); err == nil {
		c.put(keyOf(inputs), file)
	}
}

// Recall returns what Remember kept, or nil.
func (c *Cache) Recall(inputs, scratch string) (text []byte) {
	if file, ok := c.get(keyOf(inputs), "", filepath.Join(scratch, keyOf(inputs))); ok {
		text, _ = os.ReadFile(file.Path)
	}
	return text
}

// linkOrCopy hard-links a read-only binary, or copies it if that fails, as it does across file systems.
func linkOrCopy(of side.Side, from, to string) (worker.Binary, error) {
	if info, err := os.Stat(from); err == nil && info.Mode().Perm() == 0o500 && os.Link(from, to) == nil {
		return worker.Hash(of, to)
	}
	return worker.Stage(of, from, to)
}

// Trim removes the least recently used entries, until the rest fit in the limit.
func (c *Cache) Trim() {
	if c == nil {
		return
	}
	listing, _ := os.ReadDir(c.dir)
	var entries []fs.FileInfo
	for _, item := range listing {
		if info, err := item.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano()) })
	size := int64(0)
	for _, entry := range entries {
		abandoned := entry.IsDir() && time.Since(entry.ModTime()) > time.Hour
		if size += entry.Size(); size > c.limit || abandoned {
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
}
