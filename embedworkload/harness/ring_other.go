//go:build !unix

package harness

// A ring needs inherited pipes, which this system does not have.
type ring struct{}

func joinRing(int) *ring {
	Failf("workers cannot take turns on this system")
	return nil
}

func (*ring) lap()   {}
func (*ring) pass()  {}
func (*ring) await() {}
