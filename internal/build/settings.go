package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/gotool"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/suggest"
)

// Set applies one KEY=VALUE to settings. An empty value restores the default.
func Set(settings *evidence.BuildSettings, text string) error {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("want KEY=VALUE, such as tags=fast or pgo=default.pgo")
	}
	var keys []string
	for _, s := range settings.List() {
		if strings.EqualFold(s.Key, key) {
			var err error
			*s.Value, err = normalizeSetting(s.Key, strings.TrimSpace(value))
			return err
		}
		keys = append(keys, s.Key)
	}
	return suggest.Unknown("build setting", key, keys)
}

// normalizeSetting validates a setting's value, and returns it in the form that is recorded.
func normalizeSetting(key, value string) (string, error) {
	switch {
	case value == "" || key == "pgo" && value == "off":
		return "", nil
	case key == "tags":
		tags := strings.Fields(strings.ReplaceAll(value, ",", " "))
		if slices.Contains(tags, side.Reference.Tags()) {
			return "", fmt.Errorf("the tag %s marks the reference worker; leave it out", side.Reference.Tags())
		}
		return strings.Join(tags, ","), nil
	case key == "gcflags" && value[0] == '-':
		return "all=" + value, nil // Without a pattern, Go would not apply them to the engine.
	case key == "ldflags":
		if value = strings.TrimPrefix(value, "all="); !strings.HasPrefix(value, "-") {
			return "", errors.New("want ldflags that start with a dash, such as ldflags=-checklinkname=0")
		}
	case strings.HasSuffix(key, "64") && !strings.EqualFold(key, "GO"+runtime.GOARCH):
		return "", fmt.Errorf("%s would do nothing on this machine, which is %s; drop it", key, runtime.GOARCH)
	case key == "CGO_ENABLED" && value != "0" && value != "1":
		return "", errors.New("want CGO_ENABLED=0 or CGO_ENABLED=1")
	}
	return value, nil
}

// codeFlags are the flags of go build that change the program, and that have no --build setting.
var codeFlags = strings.Fields("race msan asan cover covermode coverpkg asmflags buildmode compiler gccgoflags linkshared " +
	"modfile overlay toolexec")

// fromGOFLAGS converts the user's GOFLAGS to build settings. It returns an error for any of codeFlags.
func fromGOFLAGS(flags string) (settings evidence.BuildSettings, err error) {
	for _, flag := range gotool.SplitFlags(flags) {
		switch name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); {
		case name == "pgo" && value == "auto", value == "false", name == "buildmode" && value == "default":
		case slices.Contains([]string{"tags", "ldflags", "gcflags", "pgo"}, name):
			err = Set(&settings, name+"="+value)
		case slices.Contains(codeFlags, name):
			err = errors.New("embedbench cannot build with that")
		}
		if err != nil {
			return settings, fmt.Errorf("GOFLAGS has %s: %w; take it out for this run, "+
				"and give build settings with --build KEY=VALUE", flag, err)
		}
	}
	return settings, nil
}

// A Toolchain builds one side with its settings.
type Toolchain struct {
	*gotool.Tool
	Settings evidence.BuildSettings
	// profile is the content of Settings.PGO.
	profile []byte
}

// NewToolchain applies the user's GOFLAGS, and then the given KEY=VALUE settings. scratch is for temporary files.
func NewToolchain(ctx context.Context, tool *gotool.Tool, given []string, scratch string) (t Toolchain, err error) {
	t.Tool = tool
	t.Settings, err = fromGOFLAGS(tool.UserFlags)
	for _, text := range given {
		err = errors.Join(err, Set(&t.Settings, text))
	}
	if err == nil && t.Settings.Go != "" {
		t.Tool, err = gotool.Find(ctx, t.Settings.Go, scratch)
	}
	if err != nil {
		return t, err
	}
	for _, s := range t.Settings.List() {
		if s.IsVariable() && *s.Value != "" {
			t.Tool = t.With(s.Key + "=" + *s.Value)
		}
	}
	if t.Settings.PGO != "" {
		if t.profile, err = os.ReadFile(t.Settings.PGO); err != nil {
			return t, fmt.Errorf("the setting pgo= must name a CPU profile: %w", err)
		}
		t.Settings.PGO, _ = filepath.Abs(t.Settings.PGO)
		t.Settings.PGODigest = fmt.Sprintf("%x", sha256.Sum256(t.profile))
	}
	return t, nil
}

// goFlags are the flags of go build for one layout, where 0 is the linker's own order. pgo is the path of
// the profile. With a fixed build ID, the bytes are the same whether the go command ran the linker or a Relinker did.
// An empty one would leave out the UUID that macOS asks for.
func (t Toolchain) goFlags(layout int64, pgo, ownTag string, linkerFlags ...string) []string {
	if t.Settings.PGO == "" {
		pgo = "off"
	}
	linkerFlags = slices.Concat([]string{"-s -w -buildid=embedbench", t.Settings.LDFlags}, linkerFlags,
		[]string{fmt.Sprint("-randlayout=", layout)})
	flags := []string{
		"-buildvcs=false", "-pgo=" + pgo, "-tags=" + t.Settings.TagsWith(ownTag),
		"-ldflags=" + strings.Join(slices.DeleteFunc(linkerFlags, func(flag string) bool { return flag == "" }), " "),
	}
	if t.Settings.GCFlags != "" {
		flags = append(flags, "-gcflags="+t.Settings.GCFlags)
	}
	return flags
}
