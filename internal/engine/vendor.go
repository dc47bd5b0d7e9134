package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// A vendorFolder is an engine's vendor folder. Go uses only the main module's, so the build reaches these modules
// through replace lines. The zero value has no modules.
type vendorFolder struct {
	dir string
	// listed has the modules of modules.txt, by path.
	listed map[string]Vendored
}

// Vendored is a module in a vendor folder.
type Vendored struct {
	module.Version
	// Dir does not exist if none of the module's packages is needed. GoVersion is that of its go line, if it has one.
	Dir, GoVersion string
}

func openVendor(root string) vendorFolder {
	v := vendorFolder{filepath.Join(root, "vendor"), map[string]Vendored{}}
	// A published module keeps modules.txt but loses the packages, and then needs the versions in its go.mod.
	items, _ := os.ReadDir(v.dir)
	if !slices.ContainsFunc(items, fs.DirEntry.IsDir) {
		return vendorFolder{}
	}
	listing, _ := os.ReadFile(filepath.Join(v.dir, "modules.txt")) // Tools older than modules wrote none.
	var current Vendored
	for line := range strings.Lines(string(listing)) {
		switch words := strings.Fields(line); {
		case len(words) > 2 && words[0] == "#" && words[2] != "=>":
			current = Vendored{Version: module.Version{Path: words[1], Version: words[2]}, Dir: filepath.Join(v.dir, words[1])}
		case len(words) > 2 && words[0] == "##" && words[len(words)-2] == "go":
			current.GoVersion = words[len(words)-1]
		}
		if current.Path != "" {
			v.listed[current.Path] = current
		}
	}
	return v
}

// moduleOf is the vendored module that has a package, or nil.
func (v vendorFolder) moduleOf(importPath string) *Module {
	if v.dir == "" || !isDir(filepath.Join(v.dir, importPath)) {
		return nil
	}
	found := ""
	for listed := range v.listed {
		if Within(importPath, listed) && len(listed) > len(found) {
			found = listed
		}
	}
	m := &Module{Path: found, GoVersion: v.listed[found].GoVersion, Files: map[string][]byte{}}
	if found == "" {
		elements := strings.Split(importPath, "/")
		m.Path, m.GoVersion = strings.Join(elements[:min(len(elements), 3)], "/"), gopathGoVersion
	}
	m.Dir = filepath.Join(v.dir, m.Path)
	return m
}
