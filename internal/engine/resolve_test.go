//go:build unix

package engine

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/git"
)

// A tree is a folder with just enough Go in it to be read as an engine.
type tree struct {
	*testing.T
	dir string
}

func newTree(t *testing.T, gitInit ...string) tree {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	tr := tree{t, dir}
	tr.git(append([]string{"init", "--quiet"}, gitInit...)...)
	return tr
}

func (t tree) add(name, text string) tree {
	path := filepath.Join(t.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return t
}

// engine imports example.com/helper, and has more lines in its go.mod.
func (t tree) engine(goMod string) tree {
	return t.add("state.go", "package lua\nimport _ \"example.com/helper\"\nfunc NewState() {}\n").
		add("go.mod", "module example.com/lua\nrequire example.com/helper v1.2.3\n"+goMod)
}

func (t tree) helperAt(dir, text string) tree {
	return t.add(filepath.Join(dir, "go.mod"), "module example.com/helper\n").
		add(filepath.Join(dir, "helper.go"), "package helper // "+text)
}

func (t tree) git(args ...string) {
	t.Helper()
	settings := strings.Fields("-c user.name=test -c user.email=test@example.com -c protocol.file.allow=always -C")
	if out, err := exec.Command("git", append(append(settings, t.dir), args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %s: %s", args, out)
	}
}

func (t tree) commit() tree {
	t.git("add", "--all")
	t.git("commit", "--quiet", "--message=change")
	return t
}

// files has the size of every file, those of git included.
func (t tree) files() map[string]int64 {
	sizes := map[string]int64{}
	_ = filepath.WalkDir(t.dir, func(path string, item fs.DirEntry, _ error) error {
		info, err := item.Info()
		sizes[path] = info.Size()
		return err
	})
	return sizes
}

// at reads the engine at a ref, and checks that the repository stays as it is.
func (t tree) at(ref string) (*Source, error) {
	before := t.files()
	defer func() {
		if !maps.Equal(before, t.files()) {
			t.Error("the repository was changed")
		}
	}()
	return Resolve(t.Context(), nil, t.dir+"@"+ref, filepath.Join(t.TempDir(), "checkout"))
}

func (t tree) wantHelper(ref, want string) *Source {
	t.Helper()
	source, err := t.at(ref)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(source.Modules[len(source.Modules)-1].Files["helper.go"]); !strings.HasSuffix(got, want) {
		t.Errorf("the helper at %s is %q, want %q", ref, got, want)
	}
	return source
}

const localHelper = "replace example.com/helper => ./helper\n"

func TestRefNeverReadsTheWorkingTree(t *testing.T) {
	for name, leadBack := range map[string]func(tree){
		"absolute replace": func(t tree) { t.engine("replace example.com/helper => " + t.dir + "/helper") },
		"out and back in":  func(t tree) { t.engine("replace example.com/helper => ../" + filepath.Base(t.dir) + "/helper") },
		"through a link": func(t tree) {
			link := filepath.Join(t.TempDir(), "link")
			_ = os.Symlink(t.dir, link)
			t.engine("replace example.com/helper => " + link + "/helper")
		},
		"absolute link": func(t tree) {
			_ = os.Symlink(t.dir+"/helper", t.dir+"/link")
			t.engine("replace example.com/helper => ./link")
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTree(t)
			leadBack(tr)
			tr.helperAt("helper", "committed").commit().helperAt("helper", "edited").wantHelper("HEAD", "committed")
		})
	}
}

func TestRefInASHA256Repository(t *testing.T) {
	source := newTree(t, "--object-format=sha256").engine(localHelper).helperAt("helper", "old").commit().wantHelper("HEAD", "old")
	if len(source.Revision) != 64 {
		t.Errorf("revision %s", source.Revision)
	}
}

func TestRefInAPartialClone(t *testing.T) {
	origin := newTree(t).engine(localHelper).helperAt("helper", "old").commit().helperAt("helper", "new").commit()
	origin.git("config", "uploadpack.allowFilter", "true")
	clone := tree{t, filepath.Join(newTree(t).dir, "clone")}
	origin.git("clone", "--quiet", "--filter=blob:none", "file://"+origin.dir, clone.dir)
	exported := clone.wantHelper("HEAD~1", "old")

	// The checkout must outlive both, as qualify looks at it later.
	_ = errors.Join(os.RemoveAll(origin.dir), os.RemoveAll(clone.dir))
	if again, err := Open(t.Context(), exported.PackageDir); err != nil || again.Dirty || again.Revision != exported.Revision {
		t.Errorf("%+v, %v", again, err)
	}
}

// withSubmodule has the helper in a submodule of a submodule, both set to be ignored when dirty.
func withSubmodule(t *testing.T) tree {
	inner, outer, top := newTree(t).helperAt(".", "old").commit(), newTree(t), newTree(t)
	for _, link := range [][2]tree{{outer, inner}, {top, outer}} {
		link[0].git("submodule", "add", "--quiet", link[1].dir, "sub")
		link[0].git("config", "--file=.gitmodules", "submodule.sub.ignore", "dirty")
		link[0].commit()
	}
	top.git("submodule", "update", "--quiet", "--init", "--recursive")
	return top.engine("replace example.com/helper => ./sub/sub").commit()
}

func TestRefWithASubmodule(t *testing.T) {
	top := withSubmodule(t)
	exported := top.helperAt("sub/sub", "edited").wantHelper("HEAD", "old")
	if again, err := Open(t.Context(), exported.PackageDir); err != nil || again.Dirty {
		t.Errorf("%+v, %v", again, err)
	}
	top.git("submodule", "deinit", "--quiet", "--force", "sub")
	top.wantHelper("HEAD", "old")

	clone := tree{t, filepath.Join(newTree(t).dir, "clone")}
	top.git("clone", "--quiet", top.dir, clone.dir)
	if _, err := clone.at("HEAD"); err == nil || !strings.Contains(err.Error(), "git submodule update --init") {
		t.Errorf("got %v", err)
	}
}

func TestEditInAnIgnoredSubmoduleIsAChange(t *testing.T) {
	top := withSubmodule(t)
	if source, err := Open(t.Context(), top.dir); err != nil || source.Dirty {
		t.Fatalf("%+v, %v", source, err)
	}
	if source, err := Open(t.Context(), top.helperAt("sub/sub", "edited").dir); err != nil || !source.Dirty {
		t.Errorf("%+v, %v", source, err)
	}
}

func TestRepositoryOfAnotherUser(t *testing.T) {
	tr := newTree(t).engine(localHelper).helperAt("helper", "old").commit()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	_ = filepath.WalkDir(tr.dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, 54321, 54321) })
	if source, err := Open(t.Context(), tr.dir); err != nil || !errors.Is(source.NoRevision, git.ErrNotTrusted) {
		t.Errorf("as a folder: %+v, %v", source, err)
	}
	if _, err := tr.at("HEAD"); err == nil || !strings.Contains(err.Error(), "git config --global --add safe.directory "+tr.dir) {
		t.Errorf("got %v", err)
	}
	settings := tree{t, t.TempDir()}.add("config", "[safe]\ndirectory = "+tr.dir+"\n")
	t.Setenv("GIT_CONFIG_GLOBAL", settings.dir+"/config")
	tr.wantHelper("HEAD", "old")
}

func TestPublishedVendorFolderKeepsTheRequiredVersions(t *testing.T) {
	// Publishing a module drops the vendored packages, and keeps their list.
	source, err := Open(t.Context(), newTree(t).engine("").add("vendor/modules.txt", "# example.com/helper v1.2.3\n").dir)
	if err != nil || len(source.Modules[0].Requires) != 1 || source.Modules[0].Requires[0].Version != "v1.2.3" {
		t.Errorf("%+v, %v", source.Modules[0], err)
	}
}

func TestOwnPackagesUnderTwoPathsAreNamed(t *testing.T) {
	tr := newTree(t).add("state.go", "package lua\nimport _ \"example.com/new/parse\"\nfunc NewState() {}\n").
		add("parse/parse.go", "package parse\nimport _ \"example.com/old/ast\"\n").add("ast/ast.go", "package ast\n")
	_, err := Open(t.Context(), tr.dir)
	if err == nil || !strings.Contains(err.Error(), "example.com/old/ast") || !strings.Contains(err.Error(), "example.com/new") {
		t.Errorf("got %v", err)
	}
}
