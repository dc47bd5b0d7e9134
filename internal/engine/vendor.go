package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A vendorFolder offers its modules as if replace lines named them, since Go
// uses the vendor folder of the main module only. The zero value has none.
type vendorFolder struct {
	dir string
	// goVersions has the go line of each module in modules.txt.
	goVersions map[string]string
}

func openVendor(root string) vendorFolder {
	v := vendorFolder{filepath.Join(root, "vendor"), map[string]string{}}
	// A published module keeps modules.txt but loses the packages, and then needs the versions in its go.mod.
	items, _ := os.ReadDir(v.dir)
	if !slices.ContainsFunc(items, fs.DirEntry.IsDir) {
		return vendorFolder{}
	}
	listing, _ := os.ReadFile(filepath.Join(v.dir, "modules.txt")) // Tools older than modules wrote none.
	current := ""
	for line := range strings.Lines(string(listing)) {
		switch words := strings.Fields(line); {
		case len(words) > 2 && words[0] == "#" && words[2] != "=>":
			current = words[1]
			v.goVersions[current] = ""
		case len(words) > 2 && words[0] == "##" && words[len(words)-2] == "go":
			v.goVersions[current] = words[len(words)-1]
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
	for listed := range v.goVersions {
		if Within(importPath, listed) && len(listed) > len(found) {
			found = listed
		}
	}
	m := &Module{Path: found, GoVersion: v.goVersions[found], Files: map[string][]byte{}}
	if found == "" {
		elements := strings.Split(importPath, "/")
		m.Path, m.GoVersion = strings.Join(elements[:min(len(elements), 3)], "/"), gopathGoVersion
	}
	m.Dir = filepath.Join(v.dir, m.Path)
	return m
}
