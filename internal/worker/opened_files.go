package worker

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// An OpenedFile is one that a Go benchmark opened, or tried to.
type OpenedFile struct {
	// Written is set if it changed, or its folder lost an entry, while the benchmark ran.
	Written bool
}

// openedFiles reads the log that package testing keeps for the go command's cache. dir is where the process ran.
func openedFiles(log, dir string, started time.Time) map[string]OpenedFile {
	// File times come from a clock that lags by up to a tick.
	since := started.Add(-20 * time.Millisecond)
	text, _ := os.ReadFile(log)
	files := map[string]OpenedFile{}
	for line := range strings.Lines(string(text)) {
		name, isOpen := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "open ")
		if _, known := files[name]; !isOpen || known || strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/sys/") {
			continue
		}
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(dir, name)
		}
		info, err := os.Stat(path)
		isFile := err != nil || info.Mode().IsRegular()
		if err != nil {
			info, err = os.Stat(filepath.Dir(path))
		}
		files[name] = OpenedFile{Written: isFile && err == nil && info.ModTime().After(since)}
	}
	return files
}
