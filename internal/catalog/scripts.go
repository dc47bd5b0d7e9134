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
)

// Script is the workload of a user's Lua file. It gets its digest from WithFiles, once it has run.
func Script(name, path string) evidence.Workload {
	return evidence.Workload{
		Name: name, Kind: evidence.Script, GCMode: evidence.GCAutomatic, Order: len(entries),
		Metrics: evidence.Script.Gated(), Path: path,
	}
}

// A ScriptEntry is a Lua file or a folder of them, with script flags of its own. For those
// that it leaves empty, it takes the run's.
type ScriptEntry struct {
	File                    string
	Globals, Preludes, Args []string
	Call                    string
	Context, FreshState     *bool
}

// over lays the entry's flags over the run's.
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

func (s Selection) findScripts() ([]evidence.Workload, error) {
	listed := slices.Clone(s.ScriptEntries)
	for _, path := range s.Scripts {
		listed = append(listed, ScriptEntry{File: path})
	}
	if len(listed) == 0 && !reflect.ValueOf(s.ScriptFlags).IsZero() {
		return nil, errors.New("--global, --prelude, --call, --arg, --context and --fresh-state are for scripts; " +
			"name one with --script")
	}
	var scripts []evidence.Workload
	owners := map[string]string{evidence.MinimalProgram: "a built-in figure"}
	for _, e := range entries {
		owners[e.Name] = "a built-in workload"
	}
	var hosting evidence.Hosting
	for i, entry := range listed {
		var err error
		if i <= len(s.ScriptEntries) { // The rest share their flags, and so the files that those name.
			if hosting, err = entry.over(s.ScriptFlags).read(); err != nil {
				return nil, err
			}
		}
		files, err := scriptFiles(entry.File)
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
