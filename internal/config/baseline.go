package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
)

// outputKeys affect only what is shown or saved, and cannot change a verdict.
var outputKeys = []string{"format", "output", "overwrite", "out", "results", "causes", "cpu-time"}

// A Baseline holds the settings that are already merged. Accepted costs and expected gains found there lapse.
type Baseline struct {
	// Path is where the reference has its copy of the file, or empty if it can have none.
	Path string
	// AtUpgrade is the file as of the last engine change in the host that both sides share, or nil.
	AtUpgrade *File
}

// CanLapse reports whether the file has accept entries or expected gains, which a Baseline can cancel.
func (f *File) CanLapse() bool { return len(f.Accept)+len(f.Values("expect")) > 0 }

// Values returns the values of a key, or nil if the file lacks it.
func (f *File) Values(key string) []string {
	if at := slices.IndexFunc(f.Flags, func(flag Flag) bool { return flag.Name == key }); at >= 0 {
		return f.Flags[at].Values
	}
	return nil
}

// expects reports whether the file expects a gain with the same cell and ratio.
func (f *File) expects(gain evidence.Override) bool {
	return slices.ContainsFunc(f.Values("expect"), func(value string) bool {
		text, sameCell := strings.CutPrefix(value, gain.Cell()+"=")
		ratio, _ := strconv.ParseFloat(text, 64)
		return sameCell && ratio == gain.Ceiling
	})
}

// Against compares the file with a baseline, and returns the record for the evidence, or nil if neither has a file. It
// also returns gates with the accept entries added, lapsed ones marked, and lapsed expected gains removed.
func (f *File) Against(b Baseline, gates evidence.Gates) (*evidence.Config, evidence.Gates) {
	record, baseline := &evidence.Config{}, f
	if f.Exists {
		record.Path = f.Path
	}
	landed := []*File{cmp.Or(b.AtUpgrade, &File{})}
	if b.Path != "" {
		var err error
		if baseline, err = Read(b.Path); err != nil {
			baseline = &File{}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			record.Unreadable = strings.TrimPrefix(err.Error(), b.Path+": ")
		}
		landed = append(landed, baseline)
	}
	gates.Accepted = slices.Clone(f.Accept)
	for i, a := range gates.Accepted {
		gates.Accepted[i].Lapsed = slices.ContainsFunc(landed, func(other *File) bool { return slices.ContainsFunc(other.Accept, a.Same) })
	}
	claimed := gates.Expected
	gates.Expected = nil
	for _, gain := range claimed {
		if gain.FromFile && slices.ContainsFunc(landed, func(other *File) bool { return other.expects(gain) }) {
			record.LapsedGains = append(record.LapsedGains, gain.Cell())
		} else {
			gates.Expected = append(gates.Expected, gain)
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
		return nil, gates
	}
	return record, gates
}

// gates returns the text of each setting that can affect a verdict, by key.
func (f *File) gates() map[string]string {
	settings := map[string]string{}
	for _, flag := range f.Flags {
		if !slices.Contains(outputKeys, flag.Name) {
			settings[flag.Name] = strings.Join(flag.Values, ", ")
		}
	}
	for _, a := range f.Accept {
		settings["accept "+a.Cell()] = fmt.Sprintf("%g: %s", a.Ratio, a.Reason)
	}
	for _, s := range f.Scripts {
		key := "scripts " + s.File
		settings[key] = strings.TrimPrefix(settings[key]+"; "+s.String(), "; ")
	}
	return settings
}
