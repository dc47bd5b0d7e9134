package main

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/embedworkload/abort"
	"github.com/embedbench/embedbench/embedworkload/harness"
	"github.com/embedbench/embedbench/embedworkload/workloads"
)

//go:embed *.go */*.go
var source embed.FS

// engineDigest is set at link time by `embedbench build`. It ties the binary to
// the content of its engine, of which build info says nothing.
var engineDigest string

// linkerFlags is set likewise, to the user's own -ldflags in hexadecimal.
var linkerFlags string

func describe() *harness.Description {
	d := workloads.DescribeEngine()
	d.EngineDigest, d.LinkerFlags, d.SourceDigest = engineDigest, linkerFlags, sourceDigest(d.EnginePackage)
	return d
}

// sourceDigest is the Go module "h1:" hash of the worker's own source. The builder
// changes import paths to suit a fork, which does not make it another worker.
func sourceDigest(enginePackage string) string {
	const engineImport, ownImport = "lua %q\n", `"%s/`
	restore := strings.NewReplacer(
		fmt.Sprintf(engineImport, enginePackage), fmt.Sprintf(engineImport, "github.com/yuin/gopher-lua"),
		fmt.Sprintf(ownImport, path.Dir(reflect.TypeFor[harness.Job]().PkgPath())),
		fmt.Sprintf(ownImport, "github.com/embedbench/embedbench/embedworkload"))
	names := append(abort.Must(fs.Glob(source, "*.go")), abort.Must(fs.Glob(source, "*/*.go"))...)
	slices.Sort(names)
	var listing []byte
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			text := restore.Replace(string(abort.Must(source.ReadFile(name))))
			listing = fmt.Appendf(listing, "%x  %s\n", sha256.Sum256([]byte(text)), name)
		}
	}
	sum := sha256.Sum256(listing)
	return "h1:" + base64.StdEncoding.EncodeToString(sum[:])
}
