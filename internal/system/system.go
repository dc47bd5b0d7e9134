// Package system holds what differs between operating systems.
package system

import (
	"context"
	"os/exec"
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
