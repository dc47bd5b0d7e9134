// Package build links workers against engines.
package build

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/workersource"
)

// prunedGo is the first Go with module graph pruning. Raising an older go line to it only adds language features.
const prunedGo = "go1.17"

// profileName is the project's copy of the profile for PGO.
const profileName = "profile.pgo"

// A project is the files of a worker's build folder, by slash-separated path.
type project map[string][]byte

// layOut returns the files of the worker's build folder. A snapshot build gets a copy of the engine's files. A
// pinned build refers to the engine's real folder or release instead, so that its build info records it.
func (t *Target) layOut() (project, error) {
	files, e := project{}, t.Engine
	imports := strings.NewReplacer(
		`lua "`+evidence.Upstream+`"`, `lua "`+e.Package+`"`,
		`"`+workersource.Module+"/", `"`+t.module()+"/")
	for _, name := range workersource.GoFiles() {
		files[name] = []byte(imports.Replace(string(workersource.Read(name))))
	}
	files[profileName] = t.tool.profile
	files["go.sum"] = e.Modules[0].Files["go.sum"]

	goMod, err := modfile.Parse("stock.mod", workersource.Read("stock.mod"), nil)
	if err != nil {
		return nil, err
	}
	edits := []error{goMod.AddModuleStmt(t.module()), goMod.DropRequire(evidence.Upstream),
		goMod.AddGoStmt(strings.TrimPrefix(t.tool.Version, "go"))}
	for _, r := range e.Replacements {
		edits = append(edits, goMod.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
	}
	overlay := map[string]string{}
	for i, m := range e.Modules {
		required, replacement := placeholderVersion(m.Path), module.Version{Path: m.Dir}
		folder := fmt.Sprintf("_engine/%d", i)
		files[folder+"/go.mod"] = t.tool.goModOf(m)
		switch {
		case !t.pinned:
			replacement.Path = "./" + folder
			for name, text := range m.Files {
				if name != "go.mod" {
					files[path.Join(folder, name)] = text
				}
			}
		case i == 0 && e.Origin != "" && version.Compare("go"+m.GoVersion, t.tool.Version) > 0:
			return nil, fmt.Errorf("this release asks for Go %s, and only that can pin it by its sum; "+
				"install it, or clone the release and name the folder", m.GoVersion)
		case i == 0 && e.Origin == m.Path:
			required, replacement = e.Version, module.Version{}
		case i == 0 && e.Origin != "":
			replacement = module.Version{Path: e.Origin, Version: e.Version}
		case e.Origin != "":
			return nil, errors.New("this release takes dependencies from folders of its own, " +
				"which its version does not pin; clone it and name the folder")
		default:
			overlay[filepath.Join(m.Dir, "go.mod")] = filepath.Join(t.dir, folder, "go.mod")
		}
		edits = append(edits, goMod.AddRequire(m.Path, required))
		if replacement.Path != "" {
			edits = append(edits, goMod.AddReplace(m.Path, "", replacement.Path, replacement.Version))
		}
	}
	goMod.Cleanup()
	files["go.mod"] = modfile.Format(goMod.Syntax)
	files["overlay.json"], err = json.Marshal(struct{ Replace map[string]string }{overlay})
	return files, errors.Join(append(edits, err)...)
}

// module is the worker's module path. Only code beside an internal folder may
// import an engine that lives in one, so the worker then takes a path there.
func (t *Target) module() string {
	if at := strings.LastIndex(t.Engine.Package+"/", "/internal/"); at >= 0 {
		return t.Engine.Package[:at] + "/" + path.Base(workersource.Module)
	}
	return workersource.Module
}

func placeholderVersion(modulePath string) string {
	_, major, _ := module.SplitPathVersion(modulePath)
	return cmp.Or(module.PathMajorPrefix(major), "v0") + ".0.0"
}

// goModOf generates a go.mod for m, with the go line clamped between prunedGo and this toolchain's version.
func (t Toolchain) goModOf(m *engine.Module) []byte {
	language := slices.MaxFunc([]string{"go" + m.GoVersion, prunedGo}, version.Compare)
	language = slices.MinFunc([]string{language, t.Version}, version.Compare)
	text := fmt.Appendf(nil, "module %s\ngo %s\n", modfile.AutoQuote(m.Path), strings.TrimPrefix(language, "go"))
	for _, required := range m.Requires {
		text = fmt.Appendf(text, "require %s %s\n", modfile.AutoQuote(required.Path), required.Version)
	}
	return text
}

func (p project) write(dir string) error {
	for name, text := range p {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, text, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
