// Package budget reads and writes the YAML file that limits one engine's absolute figures.
package budget

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/workload"
	"github.com/embedbench/embedbench/internal/yamlfile"
)

const (
	// Format is the version of the file.
	Format = 1

	pinAgain = "`embedbench measure --write-budget FILE`"
)

// A File is a budget, with the user's comments.
type File struct {
	path     string
	crlf     bool
	document yaml.Node
	// version, digests and metrics point into document.
	version, digests, metrics *yaml.Node
	lines                     []*line
}

// A line is one metric's entry. Its Allowance is in nanoseconds, bytes or allocations, and its nodes are in unit.
type line struct {
	evidence.Allowance
	unit             unit
	baseline, budget *yaml.Node
}

// Read opens a budget. The selected workloads tell it which script names exist.
func Read(path string, selected []workload.Workload) (*File, error) {
	f, err := read(path, selected)
	if err == nil && len(f.lines) == 0 {
		err = fmt.Errorf("%s: line %d: no metric has a budget; add some with %s", path, f.metrics.Line, pinAgain)
	}
	return f, err
}

// ReadOrNew is Read, but gives a budget without metrics for a missing or empty file.
func ReadOrNew(path string, selected []workload.Workload) (*File, error) {
	f, err := read(path, selected)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, yamlfile.ErrEmpty) {
		return f, err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("%w; create the budget's folder first", err)
	}
	comments, _ := os.ReadFile(path)
	return parse(path, append(comments, blankFile...), selected)
}

const blankFile = `
# Costs per unit, gated by: embedbench measure --budget FILE
format: 1
baseline_version: ""
digest: {}
metrics: {}
`

func read(path string, selected []workload.Workload) (*File, error) {
	text, err := yamlfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%w; make a budget with %s", err, pinAgain)
	}
	return parse(path, text, selected)
}

func parse(path string, text []byte, selected []workload.Workload) (*File, error) {
	f := &File{path: path, crlf: bytes.Contains(text, []byte("\r\n"))}
	var err error
	if f.document, err = yamlfile.Parse(text); err == nil {
		err = f.interpret(selected)
	} else if errors.Is(err, yamlfile.ErrEmpty) {
		err = fmt.Errorf("%w; make one with %s", err, pinAgain)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Allowances returns the file's limits. It fails if a workload's digest has changed since the budget was pinned.
func (f *File) Allowances(workloads []workload.Workload) ([]evidence.Allowance, error) {
	pinned := yamlfile.Index(f.digests)
	for _, w := range workloads {
		if digest := pinned[w.Name]; digest != nil && digest.Value != w.Digest {
			return nil, fmt.Errorf("%s: line %d: the digest of %s is now %s, so the budget is for other work; "+
				"pin it again with %s",
				f.path, digest.Line, w.Name, w.Digest, pinAgain)
		}
	}
	allowances := make([]evidence.Allowance, len(f.lines))
	for i, l := range f.lines {
		allowances[i] = l.Allowance
	}
	return allowances, nil
}

func (f *File) save() error {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&f.document), encoder.Close()); err != nil {
		return err
	}
	content := text.Bytes()
	if f.crlf {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	path, mode := f.path, fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		path, _ = filepath.EvalSymlinks(path)
	}
	// A rename leaves the old budget whole if the disk fills up.
	draft := fmt.Sprintf("%s.%d.new", path, os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, content, mode); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
