package config

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/embedbench/embedbench/internal/catalog"
)

// Located rewrites any path in a flag's value from relative to the file to relative to the current folder.
func (f *File) Located(flag, value string) string {
	switch flag {
	case "script", "prelude", "arg", "output", "out", "budget", "write-budget", "manifest", "worker", "repo", "results",
		"host", "reference-host", "candidate-source", "reference-source":
		return f.locate(value)
	case "candidate", "reference", "engine":
		path, _, isVersioned := strings.Cut(value, "@")
		_, noFolder := os.Stat(f.locate(path))
		if semver.IsValid(value) && (noFolder != nil || semver.Canonical(value) == value) ||
			isVersioned && noFolder != nil && module.CheckPath(path) == nil {
			return value
		}
		return f.locate(value)
	case "global", "build", "candidate-build", "reference-build":
		key, path, _ := strings.Cut(value, "=")
		if flag == "global" || strings.EqualFold(key, "pgo") && path != "off" ||
			strings.EqualFold(key, "go") && strings.Contains(path, "/") {
			return key + "=" + f.locate(path)
		}
	}
	return value
}

// locate prefixes a relative path with the file's folder. filepath.Join could corrupt a trailing @REF.
func (f *File) locate(path string) string {
	if path == "" || f.Dir() == "." || filepath.IsAbs(path) {
		return path
	}
	return f.Dir() + string(filepath.Separator) + path
}

// LocatedScripts are the Scripts with their paths relative to the current folder.
func (f *File) LocatedScripts() (scripts []catalog.ScriptEntry) {
	each := func(flag string, values []string) (located []string) {
		for _, value := range values {
			located = append(located, f.Located(flag, value))
		}
		return located
	}
	for _, s := range f.Scripts {
		s.File = f.locate(s.File)
		s.Globals, s.Preludes, s.Args = each("global", s.Globals), each("prelude", s.Preludes), each("arg", s.Args)
		scripts = append(scripts, s)
	}
	return scripts
}
