package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/workload"
)

// Script is the workload of a user's Lua file. It gets its digest from WithFiles, once it has run.
func Script(name, path string) workload.Workload {
	return workload.Workload{
		Name: name, Kind: workload.Script, GCMode: workload.GCAutomatic, Order: len(entries),
		Metrics: workload.Script.Gated(), Path: path,
	}
}

// A ScriptEntry is a Lua file or a folder of them, with its own script flags. Empty flags default to the run's.
type ScriptEntry struct {
	File string
	// Name, if set, is that of the workload. The entry is then one file.
	Name                    string
	Globals, Preludes, Args []string
	Call                    string
	Context, FreshState     *bool
}

// over returns the run's flags, overridden by those that the entry sets.
func (e ScriptEntry) over(flags ScriptFlags) ScriptFlags {
	ownOr := func(own, others []string) []string {
		if len(own) > 0 {
			return own
		}
		return others
	}
	if e.Call != "" {
		flags.Call, flags.Args = e.Call, nil
	}
	return ScriptFlags{
		Globals: ownOr(e.Globals, flags.Globals), Preludes: ownOr(e.Preludes, flags.Preludes), Args: ownOr(e.Args, flags.Args),
		Call: flags.Call, Context: *cmp.Or(e.Context, &flags.Context), FreshState: *cmp.Or(e.FreshState, &flags.FreshState),
	}
}

// String lists the entry's own flags.
func (e ScriptEntry) String() string {
	words := []string{"listed"}
	add := func(flag string, values ...string) {
		for _, value := range slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }) {
			words = append(words, flag+" "+value)
		}
	}
	add("name", e.Name)
	add("global", e.Globals...)
	add("prelude", e.Preludes...)
	add("call", e.Call)
	add("arg", e.Args...)
	if e.Context != nil {
		add("context", strconv.FormatBool(*e.Context))
	}
	if e.FreshState != nil {
		add("fresh-state", strconv.FormatBool(*e.FreshState))
	}
	return strings.Join(words, ", ")
}

func (s Selection) findScripts() ([]workload.Workload, error) {
	listed := slices.Clone(s.ScriptEntries)
	for _, path := range s.Scripts {
		listed = append(listed, ScriptEntry{File: path})
	}
	if len(listed) == 0 && !reflect.ValueOf(s.ScriptFlags).IsZero() {
		return nil, errors.New("--global, --prelude, --call, --arg, --context and --fresh-state are for scripts; " +
			"name one with --script")
	}
	found := scriptList{owners: map[string]string{evidence.MinimalProgram: "a built-in figure"}, ofFile: map[string][]workload.Workload{}}
	for _, e := range entries {
		found.owners[e.Name] = "a built-in workload"
	}
	// A file that has an entry of its own is left out of its folder's.
	namedAlone := map[string]bool{}
	for _, entry := range listed {
		path, _ := filepath.Abs(entry.File)
		namedAlone[path] = true
	}
	var hosting workload.Hosting
	for i, entry := range listed {
		var err error
		if i <= len(s.ScriptEntries) { // The rest share their flags, and so the files that those name.
			if hosting, err = entry.over(s.ScriptFlags).read(); err != nil {
				return nil, err
			}
		}
		files, isFolder, err := scriptFiles(entry.File)
		if err != nil {
			return nil, fmt.Errorf("--script: %w", err)
		} else if isFolder && entry.Name != "" {
			return nil, fmt.Errorf("%s is a folder, so its scripts cannot all have the name %s; give each file an entry", entry.File, entry.Name)
		}
		for _, file := range files {
			if isFolder && namedAlone[file] || slices.Contains(hosting.Preludes, file) {
				continue
			}
			if err := found.add(file, entry.Name, hostingOf(file, hosting)); err != nil {
				return nil, err
			}
		}
	}
	if len(listed) > 0 && len(found.scripts) == 0 {
		return nil, errors.New("every script is a --prelude too, and so no workload; name the Lua file to measure with --script")
	}
	return found.scripts, nil
}

// A scriptList collects script workloads, and keeps their names unique.
type scriptList struct {
	scripts []workload.Workload
	// owners maps each name in use to its file or built-in owner. ofFile maps a file to its workloads.
	owners map[string]string
	ofFile map[string][]workload.Workload
}

// add appends a file, unless it is already listed with the same hosting. The name defaults to the file's base name,
// with a number if the file is listed again: price, price#2.
func (l *scriptList) add(file, name string, hosting workload.Hosting) error {
	earlier := l.ofFile[file]
	if slices.ContainsFunc(earlier, func(w workload.Workload) bool {
		return reflect.DeepEqual(w.Hosting, hosting) && (name == "" || name == w.Name)
	}) {
		return nil
	}
	if name == "" {
		if name = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)); len(earlier) > 0 && l.owners[name] == file {
			name = fmt.Sprintf("%s#%d", name, len(earlier)+1)
		}
	}
	_, suffix, _ := strings.Cut(name, "@")
	switch owner, taken := l.owners[name]; {
	case taken:
		return fmt.Errorf("the script %s has the same name as %s; rename it, or give it a scripts entry with a name", file, owner)
	case name == "" || !utf8.ValidString(file) || slices.Contains(Profiles, suffix):
		return fmt.Errorf("%q cannot name a workload; give it a UTF-8 name that does not end in @PROFILE", file)
	}
	script := Script(name, file)
	script.Hosting = hosting
	l.owners[name], l.ofFile[file], l.scripts = file, append(earlier, script), append(l.scripts, script)
	return nil
}

// scriptFiles returns path if it is a file, and otherwise the Lua files directly in that folder. It skips
// subfolders and names that start with an underscore, so modules that scripts require can go there.
func scriptFiles(path string) (files []string, isFolder bool, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, false, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, false, fmt.Errorf("%w; name a .lua file or a folder of them", err)
	case info.Mode().IsRegular():
		return []string{path}, false, nil
	}
	listing, err := os.ReadDir(path)
	for _, item := range listing {
		name := item.Name()
		if !item.IsDir() && strings.EqualFold(filepath.Ext(name), ".lua") && name[0] != '.' && name[0] != '_' {
			files = append(files, filepath.Join(path, name))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no .lua file at its top; name the folder that holds the scripts", path)
	}
	return files, true, err
}
