//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const warmedUp = "-warmups 1 -runs 3 -filter userdata"

func TestSamplesComeFromTheQuickestStagedCopy(t *testing.T) {
	for _, quickest := range []string{"reference", "reference-2", "reference-3"} {
		t.Run(quickest, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "evidence.jsonl")
			worker := standIn(t, fmt.Sprintf(`case $0 in */%s) wall=77 ;; *) wall=78 ;; esac
real 3>&1 | sed -e 's/"wait_ns":[0-9]*,//' -e "s/\"wall_ns\":[0-9]*/\"wall_ns\":$wall/" >&3`, quickest))
			embedbench(t, "", append(smokeWith(t, worker, path), strings.Fields(warmedUp)...)...).exits(0)
			if text := read(t, path); strings.Count(text, `"wall_ns":77,`) < 3 || strings.Contains(text, `"wall_ns":78,`) || !strings.Contains(text, `"copies":3`) {
				t.Errorf("want 3 copies, and only samples of %s:\n%s", quickest, text)
			}
			embedbench(t, "report", path).exits(0).says("3 pairs each")
		})
	}
}

func TestEveryStagedCopyIsHashedAgain(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "evidence.jsonl")
	worker := standIn(t, `real; chmod u+w "${0%-[23]}-3"; echo >> "${0%-[23]}-3"`)
	embedbench(t, "", append(smokeWith(t, worker, path), strings.Fields(warmedUp)...)...).refuses("staged reference worker changed")
	wantIncomplete(t, path)
}
