package engine

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
)

var (
	embedLine    = regexp.MustCompile(`(?m)^\s*//go:embed\s(.*)$`)
	embedPattern = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|\\S+")
)

// embeddedBy lists the files that a package's go:embed lines can match. A pattern
// that is wrong is left for the compiler to report.
func embeddedBy(dir string, sources map[string][]byte) (names []string) {
	var patterns []string
	for _, text := range sources {
		for _, line := range embedLine.FindAllSubmatch(text, -1) {
			patterns = append(patterns, embedPattern.FindAllString(string(line[1]), -1)...)
		}
	}
	folder := os.DirFS(dir)
	for _, pattern := range patterns {
		matches, _ := fs.Glob(folder, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
		for _, match := range matches {
			_ = fs.WalkDir(folder, match, func(name string, item fs.DirEntry, err error) error {
				if err == nil && item.Type().IsRegular() {
					names = append(names, name)
				}
				return err
			})
		}
	}
	return names
}
