package catalog

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/embedbench/embedbench/internal/workload"
	"github.com/embedbench/embedbench/internal/yamlfile"
)

// InputLimit bounds a JSON or YAML file, in bytes.
const InputLimit = 16 << 20

// ScriptFlags are the command-line flags that say how scripts are run.
type ScriptFlags struct {
	// Globals are NAME=FILE. Preludes and Args are files.
	Globals, Preludes, Args []string
	Call                    string
	Context, FreshState     bool
}

// read reads the files that the flags name. The preludes' paths come out absolute.
func (f ScriptFlags) read() (h workload.Hosting, err error) {
	if len(f.Args) > 0 && f.Call == "" {
		return h, errors.New("--arg needs the function that takes it; name that with --call NAME")
	}
	h = workload.Hosting{Call: f.Call, Context: f.Context, FreshState: f.FreshState}
	for _, global := range f.Globals {
		name, path, _ := strings.Cut(global, "=")
		if name == "" || path == "" || slices.ContainsFunc(h.Globals, func(g workload.Input) bool { return g.Name == name }) {
			return h, fmt.Errorf("--global %s: want NAME=FILE, such as obj=deployment.yaml, and each name once", global)
		}
		input, err := readInput(path)
		if err != nil {
			return h, fmt.Errorf("--global %s: %w", name, err)
		}
		input.Name = name
		h.Globals = append(h.Globals, input)
	}
	slices.SortFunc(h.Globals, func(a, b workload.Input) int { return cmp.Compare(a.Name, b.Name) })
	for _, path := range f.Args {
		input, err := readInput(path)
		if err != nil {
			return h, fmt.Errorf("--arg: %w", err)
		}
		h.Args = append(h.Args, input)
	}
	for _, path := range f.Preludes {
		absolute, _ := filepath.Abs(path)
		if info, err := os.Stat(absolute); err != nil || !info.Mode().IsRegular() {
			return h, fmt.Errorf("--prelude: %s is no file; name a .lua file", path)
		}
		h.Preludes = append(h.Preludes, absolute)
	}
	return h, nil
}

// hostingOf makes the preludes' paths relative to one script, so that its digest is the same in every clone.
func hostingOf(script string, h workload.Hosting) workload.Hosting {
	folder, _ := filepath.EvalSymlinks(filepath.Dir(script)) // That is where ".." starts from.
	h.Preludes = slices.Clone(h.Preludes)
	for i, prelude := range h.Preludes {
		prelude, _ = filepath.EvalSymlinks(prelude)
		h.Preludes[i], _ = filepath.Rel(folder, prelude)
	}
	return h
}

// readInput reads a .json file as JSON, and any other file as YAML.
func readInput(path string) (workload.Input, error) {
	file, err := os.Open(path)
	if err != nil {
		return workload.Input{}, fmt.Errorf("%w; name a JSON or YAML file", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, InputLimit+1))
	if err != nil {
		return workload.Input{}, fmt.Errorf("%w; name a JSON or YAML file", err)
	} else if len(text) > InputLimit {
		return workload.Input{}, fmt.Errorf("%s is larger than the limit of %d MiB; cut it down", path, InputLimit>>20)
	}
	decode := decodeYAML
	if strings.EqualFold(filepath.Ext(path), ".json") {
		decode = decodeJSON
	}
	var input workload.Input
	value, err := decode(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err == nil {
		input.Value, err = json.Marshal(value)
	}
	if err != nil {
		return input, fmt.Errorf("%s: %w; it must hold one JSON or YAML value, in UTF-8", path, err)
	}
	input.SHA256 = fmt.Sprintf("%x", sha256.Sum256(input.Value))
	return input, nil
}

func decodeJSON(text []byte) (value any, err error) {
	err = json.Unmarshal(text, &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	return value, err
}

func decodeYAML(text []byte) (value any, err error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, err
	}
	// A closing --- starts a document with nothing in it.
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return nil, cmp.Or(err, fmt.Errorf("line %d: a second document starts here", second.Line))
	}
	if err := yamlfile.CheckAliases(&document); err != nil {
		return nil, err
	}
	return yamlfile.Value(&document)
}
