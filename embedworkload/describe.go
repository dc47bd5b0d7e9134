package main

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/embedbench/embedbench/embedworkload/allocs"
)

//go:embed *.go allocs/*.go minimal/*.go
var source embed.FS

// engineDigest is set at link time by `embedbench build`. It ties the binary to
// the content of its engine, of which build info says nothing.
var engineDigest string

func describe() *description {
	d := &description{
		EnginePackage:      reflect.TypeFor[lua.LState]().PkgPath(),
		EngineDigest:       engineDigest,
		MissingForWorkload: map[string]string{},
		MissingForProfile:  map[string]string{},
	}
	d.SourceDigest = sourceDigest(d.EnginePackage)
	for name, w := range workloads {
		if missing := missingAPI(w.needs, ""); missing != "" {
			d.MissingForWorkload[name] = missing
		}
	}
	for name := range profiles {
		if missing := missingAPI(nil, name); missing != "" {
			d.MissingForProfile[name] = missing
		}
	}
	return d
}

// sourceDigest is the Go module "h1:" hash of the worker's own source. The builder
// changes import paths to suit a fork, which does not make it another worker.
func sourceDigest(enginePackage string) string {
	const engineImport, ownImport = "lua %q\n", "\t%q\n"
	restore := strings.NewReplacer(
		fmt.Sprintf(engineImport, enginePackage), fmt.Sprintf(engineImport, "github.com/yuin/gopher-lua"),
		fmt.Sprintf(ownImport, reflect.TypeFor[allocs.Count]().PkgPath()),
		fmt.Sprintf(ownImport, "github.com/embedbench/embedbench/embedworkload/allocs"))
	names := append(must(fs.Glob(source, "*.go")), must(fs.Glob(source, "*/*.go"))...)
	slices.Sort(names)
	var listing []byte
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			text := restore.Replace(string(must(source.ReadFile(name))))
			listing = fmt.Appendf(listing, "%x  %s\n", sha256.Sum256([]byte(text)), name)
		}
	}
	sum := sha256.Sum256(listing)
	return "h1:" + base64.StdEncoding.EncodeToString(sum[:])
}
