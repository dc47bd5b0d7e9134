// Package config reads embedbench.yaml, which sets flags for all who work in a repository.
// docs/config.md describes the file.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/yamlfile"
)

// Name is the name of the settings file that is read from the current folder by default.
const Name = "embedbench.yaml"

// A File is a settings file as it was written. One that does not exist has only its Path.
type File struct {
	Path   string
	Exists bool
	Flags  []Flag
	Accept []evidence.Acceptance
	// Scripts keep their paths as written, relative to the file.
	Scripts []catalog.ScriptEntry
}

// A Flag is a key that sets the command-line flag of the same name, once for each of its Values.
type Flag struct {
	Name   string
	Values []string
	Line   int
}

// Find reads the file in the current folder, if there is one.
func Find() (*File, error) {
	if _, err := os.Lstat(Name); err == nil {
		return Read(Name)
	}
	listing, _ := os.ReadDir(".")
	for _, item := range listing {
		if name := strings.ToLower(item.Name()); name == Name || name == "embedbench.yml" {
			return nil, fmt.Errorf("%s would not be read; rename it to %s, or pass it with --config", item.Name(), Name)
		}
	}
	return &File{Path: Name}, nil
}

// Read reads a settings file. It does not check that the keys are known flags.
func Read(path string) (*File, error) {
	text, err := yamlfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("the settings file: %w", err)
	}
	return Parse(path, text)
}

// Parse is Read for a file's content.
func Parse(path string, text []byte) (*File, error) {
	f := &File{Path: path, Exists: true}
	if err := f.parse(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Keys returns the Flags, followed by accept and scripts, if set, with an empty placeholder value for each entry.
func (f *File) Keys() []Flag {
	keys := slices.Clone(f.Flags)
	if len(f.Accept) > 0 {
		keys = append(keys, Flag{Name: "accept", Values: make([]string, len(f.Accept))})
	}
	if len(f.Scripts) > 0 {
		keys = append(keys, Flag{Name: "scripts", Values: make([]string, len(f.Scripts))})
	}
	return keys
}

// Dir is the folder that the file's paths are relative to.
func (f *File) Dir() string { return filepath.Dir(f.Path) }

func (f *File) parse(text []byte) error {
	document, err := yamlfile.Parse(text)
	if errors.Is(err, yamlfile.ErrEmpty) || err == nil && isNull(document.Content[0]) {
		return nil
	} else if err != nil {
		return err
	}
	top := document.Content[0]
	if err := yamlfile.CheckMapping(top, "the settings"); err != nil {
		return err
	}
	for pair := range slices.Chunk(top.Content, 2) {
		switch key, value := pair[0], pair[1]; key.Value {
		case "accept":
			f.Accept, err = entriesOf(value, key.Value, acceptanceOf)
		case "scripts":
			f.Scripts, err = entriesOf(value, key.Value, scriptOf)
		default:
			var values []string
			values, err = valuesOf(value, key.Value)
			f.Flags = append(f.Flags, Flag{key.Value, values, key.Line})
		}
		if err != nil {
			return err
		}
	}
	return checkOneEach(f.Accept)
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func valueOf(node *yaml.Node, key string) (string, error) {
	if node = yamlfile.ResolveAlias(node); node.Kind != yaml.ScalarNode || isNull(node) {
		return "", yamlfile.At(node, fmt.Errorf("%s needs a plain value here; write one, in quotes if it has brackets or a #", key))
	}
	return node.Value, nil
}

// valuesOf reads a value, a list of them, or a mapping, whose entries become KEY=VALUE.
func valuesOf(node *yaml.Node, key string) (values []string, err error) {
	items := []*yaml.Node{node}
	if node = yamlfile.ResolveAlias(node); node.Kind != yaml.ScalarNode {
		items = node.Content
	}
	for i, item := range items {
		value, err := valueOf(item, key)
		if err != nil {
			return nil, err
		}
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			values[len(values)-1] += "=" + value
		} else {
			values = append(values, value)
		}
	}
	return values, nil
}

// Switch parses a boolean in any YAML spelling, such as true, yes or off.
func Switch(value string) (on bool, err error) {
	if yaml.Unmarshal([]byte(strings.ToLower(value)), &on) != nil || value == "" {
		return false, fmt.Errorf("want true or false, not %q", value)
	}
	return on, nil
}
