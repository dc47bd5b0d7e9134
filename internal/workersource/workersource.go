// Package workersource carries the worker's source inside the runner. A nested
// module cannot be embedded, so `go generate` packs it into source.zip.
package workersource

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"io"
	"io/fs"
	"path"
	"regexp"
	"sync"

	"golang.org/x/mod/sumdb/dirhash"
)

//go:generate go run ./pack ../.. source.zip

// Module is the worker's module path.
const Module = "github.com/embedbench/embedbench/embedworkload"

//go:embed source.zip
var packed []byte

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // The archive is part of this binary, and a test checks it.
	}
	return value
}

var archive = sync.OnceValue(func() *zip.Reader { return must(zip.NewReader(bytes.NewReader(packed), int64(len(packed)))) })

// GoFiles lists the worker's Go files.
func GoFiles() (names []string) {
	for _, file := range archive().File {
		if path.Ext(file.Name) == ".go" {
			names = append(names, file.Name)
		}
	}
	return names
}

// Read returns one of GoFiles, "stock.mod" or "stock.sum".
func Read(name string) []byte { return must(fs.ReadFile(archive(), name)) }

// Digest is the hash of the Go files, which a worker built from them reports too.
var Digest = sync.OnceValue(func() string {
	return must(dirhash.Hash1(GoFiles(), func(name string) (io.ReadCloser, error) { return archive().Open(name) }))
})

// Frozen is the version and sum at which stock.sum pins a module.
func Frozen(module string) (version, sum string) {
	match := regexp.MustCompile(regexp.QuoteMeta(module) + ` (v[^/ ]+) (\S+)`).FindSubmatch(Read("stock.sum"))
	return string(match[1]), string(match[2])
}
