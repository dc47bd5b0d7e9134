package change

import (
	"fmt"

	"github.com/embedbench/embedbench/internal/engine"
)

// Marked returns a copy of the engine in which Functions[i] sets Ran[i] in the package at marksPath. Line numbers
// do not change. Go's own coverage would not do, as it cannot see the files of an overlay.
func (c *Code) Marked(marksPath string) *engine.Source {
	own := c.source.Modules[0]
	copies, copied := map[string][]byte{}, map[string]int{}
	insert := func(name string, at int, code string) {
		copies[name] = append(append(copies[name], own.Files[name][copied[name]:at]...), code...)
		copied[name] = at
	}
	for i, f := range c.Functions {
		if copies[f.File] == nil {
			insert(f.File, c.clauseEnds[f.File], fmt.Sprintf("; import _embedbench %q", marksPath))
		}
		insert(f.File, f.bodyStart, fmt.Sprintf("_embedbench.Ran[%d] = true;", i))
	}
	for name, text := range copies {
		copies[name] = append(text, own.Files[name][copied[name]:]...)
	}
	return c.source.Edited(copies)
}
