// Package workersource carries the worker's source inside the runner. A nested
// module cannot be embedded, so `go generate` packs it into source.txtar.
package workersource

import (
	"bytes"
	_ "embed"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/tools/txtar"
)

//go:generate go run ./pack ../.. source.txtar

// Module is the worker's module path.
const Module = "github.com/embedbench/embedbench/embedworkload"

//go:embed source.txtar
var packed []byte

var files = sync.OnceValue(func() map[string][]byte {
	byName := map[string][]byte{}
	for _, file := range txtar.Parse(packed).Files {
		byName[file.Name] = file.Data
	}
	return byName
})

// GoFiles lists the worker's Go files, by their paths within its module.
func GoFiles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files())), func(name string) bool { return path.Ext(name) != ".go" })
}

// Read returns one of GoFiles, "stock.mod" or "stock.sum".
func Read(name string) []byte { return slices.Clone(files()[name]) }

// Digest is the hash of the Go files, which a worker built from them reports too.
var Digest = sync.OnceValue(func() string {
	digest, _ := dirhash.Hash1(GoFiles(), func(name string) (io.ReadCloser, error) { // Reading from memory cannot fail.
		return io.NopCloser(bytes.NewReader(files()[name])), nil
	})
	return digest
})

// Frozen is the version and sum at which stock.sum pins a module.
func Frozen(module string) (version, sum string) {
	match := regexp.MustCompile(regexp.QuoteMeta(module) + ` (v[^/ ]+) (\S+)`).FindSubmatch(Read("stock.sum"))
	return string(match[1]), string(match[2])
}
