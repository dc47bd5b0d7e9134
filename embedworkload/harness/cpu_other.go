//go:build !unix

package harness

import "time"

// CPUTime is not known on this system.
func CPUTime() time.Duration { return 0 }
