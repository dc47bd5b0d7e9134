//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const upstream = "github.com/yuin/gopher-lua"

// A fork is a temporary copy of gopher-lua v1.1.2, in a path with a space.
type fork struct {
	testing.TB
	dir string
}

func newFork(tb testing.TB) fork { return forkAt(tb, filepath.Join(tb.TempDir(), "my fork")) }

func forkAt(tb testing.TB, dir string) fork {
	check(tb, os.CopyFS(dir, os.DirFS(upstreamSource)))
	return fork{tb, dir}
}

func (f fork) path(name string) string { return filepath.Join(f.dir, name) }

func (f fork) add(name, text string) fork {
	write(f, f.path(name), text)
	return f
}

func (f fork) remove(names ...string) fork {
	for _, name := range names {
		check(f, os.RemoveAll(f.path(name)))
	}
	return f
}

func (f fork) edit(name, old, replacement string) fork {
	f.Helper()
	text := read(f, f.path(name))
	if !strings.Contains(text, old) {
		f.Fatalf("%s has no %q", name, old)
	}
	return f.add(name, strings.ReplaceAll(text, old, replacement))
}

// replaceAll rewrites the engine's Go files and go.mod.
func (f fork) replaceAll(pairs ...string) fork {
	replacer := strings.NewReplacer(pairs...)
	check(f, filepath.WalkDir(f.dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "go.mod") {
			write(f, path, replacer.Replace(read(f, path)))
		}
		return err
	}))
	return f
}

const plantedSource = `package lua

import (
	"fmt"
	"sync"
	"time"
)

var (
	plantedSum    uint64
	plantedBytes  []byte
	plantedProtos []*FunctionProto
	plantedCache  [1000]*FunctionProto
	plantedTiny *uint64
	plantedKept [][]byte
	plantedPool   sync.Pool
	_ = fmt.Print
)

func plantedKeep(size int) { plantedKept = append(plantedKept, make([]byte, size)) }

func plantedSleep(span time.Duration) { time.Sleep(span) }

//go:noinline
func plantedSpin(turns uint64) {
	for i := range turns {
		plantedSum = plantedSum*31 + i
	}
}
`

// inCallbacks runs code before every call from Lua to Go.
func (f fork) inCallbacks(code string) fork {
	const call = "gfnret := frame.Fn.GFunction(L)"
	return f.add("planted.go", plantedSource).edit("vm.go", call, code+"\n"+call)
}

func (f fork) slowCallbacks() fork { return f.inCallbacks("plantedSpin(3000)") }

func (f fork) allocatingCallbacks() fork { return f.inCallbacks("plantedBytes = make([]byte, 64)") }

func (f fork) fatterTables() fork {
	return f.edit("value.go", "type LTable struct {", "type LTable struct {\n\tplanted [512]byte")
}

func (f fork) git(args ...string) string {
	f.Helper()
	return strings.TrimSpace(execute(f, f.dir, nil, "git", args...).exits(0).stdout)
}

// commit makes the fork a repository, if it is none, and commits everything.
func (f fork) commit(subject string) (revision string) {
	f.git("init", "--quiet", "--initial-branch=main")
	f.git("add", "--all")
	f.git("commit", "--quiet", "--allow-empty", "--message", subject)
	return f.git("rev-parse", "HEAD")
}

// state changes whenever a file in the fork does, those of git included.
func (f fork) state() string {
	var listing strings.Builder
	check(f, filepath.WalkDir(f.dir, func(path string, item fs.DirEntry, err error) error {
		if err == nil && !item.IsDir() {
			info, _ := item.Info()
			fmt.Fprintln(&listing, path, info.Size(), info.ModTime())
		}
		return err
	}))
	return listing.String()
}

// untouched fails the test if, when it is called again, the fork has changed.
func (f fork) untouched() func() {
	before := f.state()
	return func() {
		if f.state() != before {
			f.Error("the user's folder was changed")
		}
	}
}
