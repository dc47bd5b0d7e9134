package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
)

// presentation are the keys that cannot change a verdict.
var presentation = []string{"format", "output", "overwrite", "out", "results", "causes", "cpu-time"}

// Against compares the file with the reference's copy of it, whose path is empty if the reference can have none.
// It returns what evidence keeps of that, which is nil if neither file exists, and the file's accept entries.
func (f *File) Against(copyPath string) (*evidence.Config, []evidence.Acceptance) {
	record, accepted, baseline := &evidence.Config{}, slices.Clone(f.Accept), f
	if f.Exists {
		record.Path = f.Path
	}
	if copyPath != "" {
		var err error
		if baseline, err = Read(copyPath); err != nil {
			baseline = &File{}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			record.Unreadable = strings.TrimPrefix(err.Error(), copyPath+": ")
		}
		for i, a := range accepted {
			accepted[i].Lapsed = slices.ContainsFunc(baseline.Accept, a.Same)
		}
	}
	ours, theirs := f.gates(), baseline.gates()
	keys := slices.Concat(slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if ours[key] != theirs[key] {
			record.Differences = append(record.Differences, evidence.Difference{Key: key, Value: ours[key], Reference: theirs[key]})
		}
	}
	if !f.Exists && len(record.Differences) == 0 {
		return nil, nil
	}
	return record, accepted
}

// gates spells out each setting that a verdict can depend on, by its key.
func (f *File) gates() map[string]string {
	settings := map[string]string{}
	for _, flag := range f.Flags {
		if !slices.Contains(presentation, flag.Name) {
			settings[flag.Name] = strings.Join(flag.Values, ", ")
		}
	}
	for _, a := range f.Accept {
		settings["accept "+a.Cell()] = fmt.Sprintf("%g: %s", a.Ratio, a.Reason)
	}
	for _, s := range f.Scripts {
		settings["scripts "+s.File] = s.String()
	}
	return settings
}
