package yamlfile

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// CheckAliases refuses a document that would be over SizeLimit with its aliases written out, or that contains itself.
func CheckAliases(document *yaml.Node) error {
	const tooLarge = SizeLimit + 1
	sizes := map[*yaml.Node]int{}
	var sizeOf func(*yaml.Node) int
	sizeOf = func(node *yaml.Node) int {
		if node.Kind == yaml.AliasNode {
			return sizes[node.Alias] // An anchor comes before its aliases.
		}
		if node.Anchor != "" {
			sizes[node] = tooLarge
		}
		size := len(node.Value) + 1
		for _, child := range node.Content {
			size = min(size+sizeOf(child), tooLarge)
		}
		if node.Anchor != "" {
			sizes[node] = size
		}
		return size
	}
	if sizeOf(document) > SizeLimit {
		return fmt.Errorf("with its aliases written out, it is over the limit of %d MiB; use fewer aliases", SizeLimit>>20)
	}
	return nil
}

// Value decodes a node into JSON-like Go values, with keys and dates as strings. The node must have passed CheckAliases.
// Unlike yaml.Node.Decode, it takes time linear in the number of keys.
func Value(node *yaml.Node) (value any, err error) {
	switch node = ResolveAlias(node); {
	case node.Kind == yaml.DocumentNode:
		return Value(node.Content[0])
	case node.Kind == yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		return fields, addFields(fields, node)
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], err = Value(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case node.Tag == "!!str" || node.Tag == "!!timestamp":
		return node.Value, nil
	}
	err = node.Decode(&value)
	return value, err
}

// addFields adds a mapping's own fields and then those it merges with <<. It never overwrites a field.
func addFields(fields map[string]any, mapping *yaml.Node) (err error) {
	if err := CheckMapping(mapping, "what << merges"); err != nil {
		return err
	}
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := ResolveAlias(pair[0]), ResolveAlias(pair[1])
		_, present := fields[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return At(key, errors.New("a key must be a plain value"))
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = value.Content
		case key.Tag == "!!merge":
			merged = []*yaml.Node{value}
		case !present:
			if fields[key.Value], err = Value(value); err != nil {
				return err
			}
		}
	}
	for _, other := range merged {
		if err := addFields(fields, ResolveAlias(other)); err != nil {
			return err
		}
	}
	return nil
}

// ResolveAlias is the node that an alias stands for, or else the node itself.
func ResolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
