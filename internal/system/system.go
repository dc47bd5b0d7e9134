// Package system holds what differs between operating systems: starting and watching
// processes, and choosing the cores that they run on.
package system

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Command makes a command whose whole process tree ends with the context.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return KillTree(cmd.Process) }
	cmd.WaitDelay = time.Second
	return cmd
}

// leastStep measures a clock's resolution: the smallest of a few steps, or a second if it does not move in that time.
func leastStep(clock func() time.Duration) time.Duration {
	least, last, start := time.Second, clock(), time.Now()
	for steps := 0; steps < 8 && time.Since(start) < time.Second; {
		if now := clock(); now > last {
			least, last = min(least, now-last), now
			steps++
		}
	}
	return least
}

// gitRedirections tie git to one repository, whatever folder it runs in. Git sets them for its hooks.
var gitRedirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
	"GIT_NAMESPACE",
}

// ToolEnvironment is the user's environment for git, and for the go command, which runs git.
// Without the variables of a hook, neither can write to the user's repository by mistake.
func ToolEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(gitRedirections, name)
	})
}
