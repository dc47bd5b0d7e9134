//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	link       = regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
)

// hurried shortens the sampling. A verdict may depend on the machine, so only exit 2 is a failure.
const hurried = `#!/bin/sh
case $1 in
qualify) set -- "$@" --scale 0.002 ;;
compare | bisect) set -- "$@" --max-time 1ms ;;
calibrate) set -- "$@" --max-time 1ms --filter userdata ;;
esac
'%s' "$@"
[ $? != 2 ]
`

// TestManual runs each page's sh blocks in order, in a fresh fork.
func TestManual(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	check(t, err)
	for _, page := range append(pages, filepath.Join(checkout, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, commands := read(t, page), ""
			for _, match := range link.FindAllStringSubmatch(text, -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
					t.Errorf("broken link: %v", err)
				}
			}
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
			runner := write(t, filepath.Join(bin, "embedbench"), fmt.Sprintf(hurried, binary))
			execute(t, f.dir, []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "EMBEDBENCH=" + runner, "CLONE=" + checkout}, "bash", "-eux", "-o", "pipefail", "-c", commands).exits(0)
		})
	}
}
