// Package yamlfile reads the YAML files that users write. Its errors give the line and say how to fix it.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/embedbench/embedbench/internal/suggest"
)

// SizeLimit is the largest file size in bytes. A budget for all built-in workloads has about 80 KiB.
const SizeLimit = 16 << 20

// ErrEmpty is the error for a file with nothing but comments in it.
var ErrEmpty = errors.New("line 1: the file is empty")

// Read returns a file's content, unless that is over the limit.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, SizeLimit+1))
	if err == nil && len(text) > SizeLimit {
		err = fmt.Errorf("%s is over the limit of %d MiB; name the right file", path, SizeLimit>>20)
	}
	return text, err
}

// Parse returns the one document in a text.
func Parse(text []byte) (document yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	var second yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return document, ErrEmpty
	case err != nil:
		return document, fmt.Errorf("%s; mend the YAML there, and indent it with spaces", strings.TrimPrefix(err.Error(), "yaml: "))
	case !errors.Is(decoder.Decode(&second), io.EOF):
		return document, fmt.Errorf("line %d: a second YAML document starts here; remove the --- line", second.Line)
	}
	return document, CheckAliases(&document)
}

// At prefixes err with the node's line number. It returns nil if err is nil.
func At(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", node.Line, err)
}

// Index gives a mapping's values by key.
func Index(mapping *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		values[pair[0].Value] = pair[1]
	}
	return values
}

// CheckMapping refuses anything but a mapping without repeated keys.
func CheckMapping(node *yaml.Node, what string) error {
	if node.Kind != yaml.MappingNode {
		return At(node, fmt.Errorf("%s must be indented `key: value` lines, written out in full", what))
	}
	firstLine := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if first, repeated := firstLine[key.Value]; repeated {
			return At(key, fmt.Errorf("%q is a duplicate of line %d; keep one of them", key.Value, first))
		}
		firstLine[key.Value] = key.Line
	}
	return nil
}

// Fields returns a mapping's values by key, and rejects missing or unknown keys. what names the mapping in errors.
func Fields(node *yaml.Node, what string, required []string, optional ...string) (map[string]*yaml.Node, error) {
	if err := CheckMapping(node, what); err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if err := suggest.Check("key", pair[0].Value, slices.Concat(required, optional)); err != nil {
			return nil, At(pair[0], err)
		}
	}
	values := Index(node)
	for _, key := range required {
		if values[key] == nil {
			return nil, At(node, fmt.Errorf("%s lacks the key %q; add it", what, key))
		}
	}
	return values, nil
}
