//go:build unix && release

// These tests compile the runner anew for each platform, which takes minutes.

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// cloneOfCheckout is a new repository with the checkout's files as they are now.
func cloneOfCheckout(t *testing.T) fork {
	clone := fork{t, filepath.Join(t.TempDir(), "embedbench")}
	for name := range strings.SplitSeq(fork{t, checkout}.git("ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		if text, err := os.ReadFile(filepath.Join(checkout, name)); err == nil {
			clone.add(name, string(text))
		}
	}
	clone.commit("release")
	clone.git("tag", "v0.1.0")
	return clone
}

func doesTheMainJob(t *testing.T, installed string) {
	execute(t, t.TempDir(), nil, installed, "--version").exits(0).says("v0.1.0")
	execute(t, t.TempDir(), []string{"EMBEDBENCH_CACHE=" + t.TempDir()}, installed, strings.Fields("compare --candidate v1.1.2"+quick)...).
		exits(0).says("PASS")
}

func TestGoInstallThroughAGitURL(t *testing.T) {
	t.Parallel()
	clone, bin := cloneOfCheckout(t), t.TempDir()
	execute(t, bin, append(privateModules(t, ""),
		"GOBIN="+bin, "GOFLAGS=-trimpath", "GONOPROXY="+module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+clone.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
	), "go", "install", module+"/cmd/embedbench@v0.1.0").exits(0)
	clone.remove(".")
	doesTheMainJob(t, filepath.Join(bin, "embedbench"))
}

func TestArchives(t *testing.T) {
	t.Parallel()
	clone, dist := cloneOfCheckout(t), t.TempDir()
	execute(t, dist, nil, clone.path("scripts/package.sh"), dist).exits(0)
	clone.remove(".")
	for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
		name := "embedbench_v0.1.0_" + platform + ".tar.gz"
		if want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, filepath.Join(dist, name)))),
			name); !strings.Contains(read(t, filepath.Join(dist, "SHA256SUMS")), want) {
			t.Errorf("SHA256SUMS lacks %s", want)
		}
	}
	execute(t, dist, nil, "tar", "-xzf", fmt.Sprintf("embedbench_v0.1.0_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)).exits(0)
	doesTheMainJob(t, filepath.Join(dist, "embedbench"))
}
