package worker

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Accesses are the files and environment variables that a script or a Go benchmark used.
type Accesses struct {
	// Files are those that it opened or tried to, by absolute path.
	Files map[string]OpenedFile
	// Variables are the names that a benchmark looked up in its environment.
	Variables []string
	// Unlisted is set if the lists may be incomplete, because the work ran a command or opened too many files.
	Unlisted bool
}

// An OpenedFile is one of Accesses.
type OpenedFile struct {
	// Name is the path as the script or benchmark spelled it.
	Name string
	// Written is set if it changed, or its folder lost an entry, while the work ran.
	Written bool
}

// accessesOf parses "open NAME", "chdir NAME", "getenv NAME" and "run COMMAND" lines. The worker started in dir.
func accessesOf(lines []string, dir string, started time.Time) Accesses {
	// File times come from a clock that lags by up to a tick.
	since := started.Add(-20 * time.Millisecond)
	all := Accesses{Files: map[string]OpenedFile{}}
	for _, line := range lines {
		verb, name, _ := strings.Cut(line, " ")
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(dir, name)
		}
		switch {
		case verb == "chdir":
			dir = path
		case verb == "getenv":
			all.Variables = append(all.Variables, name)
		case verb == "run":
			all.Unlisted = true
		case verb == "open" && !strings.HasPrefix(path, "/proc/") && !strings.HasPrefix(path, "/sys/"):
			all.Files[path] = OpenedFile{Name: name, Written: writtenSince(path, since)}
		}
	}
	return all
}

func writtenSince(path string, since time.Time) bool {
	info, err := os.Stat(path)
	if err == nil {
		return info.Mode().IsRegular() && info.ModTime().After(since)
	}
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) { // A temporary folder can be gone too.
		if info, err := os.Stat(dir); err == nil || dir == filepath.Dir(dir) {
			return err == nil && info.ModTime().After(since)
		}
	}
}
