//go:build unix && release

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	link       = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	// promise is how a page gives any exit code but 0: `command  # exits 1`.
	promise = regexp.MustCompile(`(?m) +# exits (\d)\b.*$`)
)

// hurried shortens the runs, and has compare judge exact counts, so that no exit depends on the
// machine's speed. The page's own flags come after these, and win.
const hurried = `#!/bin/sh
command=$1
shift
case $command in
build) set -- --layouts 2 "$@" ;;
qualify) set -- --scale 0.0001 --warmups 0 "$@" ;;
compare)
	case "$*" in *--filter*) ;; *) set -- --filter 'lua_to_go|pricing|health|route|lines=1$' "$@" ;; esac
	set -- --benchtime 2ms --metrics bytes,allocs,leaked_objects "$@" ;;
bisect | history) set -- --benchtime 2ms --metrics bytes,allocs "$@" ;;
explain) set -- --benchtime 2ms --cpu-time 100ms "$@" ;;
calibrate) set -- "$@" --share 4 --benchtime 2ms --pairs 15 --repeats 1 --max-time 10m --filter userdata ;;
esac
exec '%s' "$command" "$@"
`

// checked makes each command that promises an exit code fail unless it gives that. Others must exit 0.
func checked(commands string) string {
	return promise.ReplaceAllString(commands, ` && code=0 || code=$$?; [ $$code = $1 ]`)
}

var notInAnchor = regexp.MustCompile(`[^\w\- ]`)

func checkLinks(t *testing.T, page string) {
	for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
		target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
		found := match[2] == ""
		for line := range strings.Lines(read(t, target)) {
			heading := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
			found = found || strings.HasPrefix(line, "#") && strings.ReplaceAll(heading, " ", "-") == match[2]
		}
		if !found {
			t.Errorf("%s has no heading for #%s", target, match[2])
		}
	}
}

// TestManual runs each page's sh blocks in order, in the fork that docs/glossary.md describes.
func TestManual(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	check(t, err)
	for _, page := range append(pages, filepath.Join(checkout, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, commands := read(t, page), ""
			checkLinks(t, page)
			for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
				commands += block[1]
			}
			if commands == "" {
				return
			}
			f, bin := newFork(t), t.TempDir()
			f.commit("upstream")
			f.git("tag", "v1.1.2")
			f.allocatingCallbacks().commit("a change")
			write(t, filepath.Join(bin, "embedbench"), fmt.Sprintf(hurried, binary))
			env := []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "CLONE=" + checkout}
			execute(t, f.dir, env, "bash", "-eux", "-o", "pipefail", "-c", checked(commands)).exits(0)
		})
	}
}

func TestReleaseGateScript(t *testing.T) {
	t.Parallel()
	const walk = "func (tb *LTable) ForEach(cb func(LValue, LValue)) {"
	f := newFork(t).add("planted.go", plantedSource).edit("table.go", walk, walk+"\nplantedKeep(64)")
	out := filepath.Join(t.TempDir(), "release gate")
	f.commit("leak")
	execute(t, t.TempDir(), []string{"EMBEDBENCH=" + write(t, filepath.Join(t.TempDir(), "embedbench"), fmt.Sprintf(hurried, binary))}, filepath.Join(checkout, "scripts/release-gate.sh"),
		f.dir, out).exits(1).says("api_mixed_walk_churn leaked_objects")
	if !strings.Contains(read(t, filepath.Join(out, "report.html")), "REGRESSION") {
		t.Error("the report does not show the regression")
	}
}
