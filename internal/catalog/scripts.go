package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/embedbench/embedbench/internal/evidence"
)

// Script is the workload of a user's Lua file. It gets its digest from WithFiles, once it has run.
func Script(name, path string) evidence.Workload {
	return evidence.Workload{
		Name: name, Kind: evidence.Script, GCMode: evidence.GCAutomatic, Order: len(entries),
		Metrics: evidence.Script.Gated(), Path: path,
	}
}

func findScripts(paths []string, flags ScriptFlags) ([]evidence.Workload, error) {
	hosting, err := flags.read(len(paths) > 0)
	if err != nil {
		return nil, err
	}
	var scripts []evidence.Workload
	owners := map[string]string{evidence.MinimalProgram: "a built-in figure"}
	for _, e := range entries {
		owners[e.Name] = "a built-in workload"
	}
	for _, path := range paths {
		files, err := scriptFiles(path)
		if err != nil {
			return nil, fmt.Errorf("--script: %w", err)
		}
		for _, file := range files {
			name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
			_, suffix, _ := strings.Cut(name, "@")
			switch owner, taken := owners[name]; {
			case owner == file, slices.Contains(hosting.Preludes, file):
				continue
			case taken:
				return nil, fmt.Errorf("the script %s has the same name as %s; rename it", file, owner)
			case name == "" || !utf8.ValidString(file) || slices.Contains(Profiles, suffix):
				return nil, fmt.Errorf("%q cannot name a workload; give it a UTF-8 name that does not end in @PROFILE", file)
			}
			owners[name] = file
			script := Script(name, file)
			script.Hosting = hostingOf(file, hosting)
			scripts = append(scripts, script)
		}
	}
	return scripts, nil
}

// scriptFiles takes a file as it is, and of a folder the Lua files at its top.
// Modules that scripts require can sit in subfolders, or start with an underscore.
func scriptFiles(path string) ([]string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; name a .lua file or a folder of them", err)
	case info.Mode().IsRegular():
		return []string{path}, nil
	}
	listing, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, item := range listing {
		name := item.Name()
		if !item.IsDir() && strings.EqualFold(filepath.Ext(name), ".lua") && name[0] != '.' && name[0] != '_' {
			files = append(files, filepath.Join(path, name))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no .lua file at its top; name the folder that holds the scripts", path)
	}
	return files, nil
}
