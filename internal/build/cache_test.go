package build

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
)

func store(t *testing.T, c *Cache, key string) (entry string) {
	path := filepath.Join(t.TempDir(), "worker")
	if err := os.WriteFile(path, []byte(strings.Repeat(key, 100)), 0o600); err != nil {
		t.Error(err)
	}
	binary, _ := worker.Hash(side.Candidate, path)
	c.put(key, binary)
	return filepath.Join(c.dir, key+"."+binary.SHA256)
}

func holds(t *testing.T, c *Cache, key string) bool {
	binary, ok := c.get(key, side.Candidate, filepath.Join(t.TempDir(), "out"))
	if text, _ := os.ReadFile(binary.Path); ok && string(text) != strings.Repeat(key, 100) {
		t.Errorf("%s gave %q", key, text)
	}
	return ok
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	c := &Cache{t.TempDir(), 250}
	for age, key := range []string{"a", "b", "c"} {
		if err := os.Chtimes(store(t, c, key), time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
	holds(t, c, "c")
	if c.Trim(); !holds(t, c, "a") || holds(t, c, "b") || !holds(t, c, "c") {
		t.Error("the wrong entry went")
	}
}

func TestDamagedEntryIsNotUsed(t *testing.T) {
	c := &Cache{t.TempDir(), CacheLimit}
	entry := store(t, c, "a")
	if os.Remove(entry) != nil || os.WriteFile(entry, []byte("half"), 0o600) != nil || holds(t, c, "a") {
		t.Error("a damaged entry was used")
	}
}

func TestRunsShareTheCache(t *testing.T) {
	c := &Cache{t.TempDir(), 150}
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for _, key := range strings.Split("abababababab", "") {
				store(t, c, key)
				holds(t, c, key)
				c.Trim()
			}
		})
	}
	runs.Wait()
}
