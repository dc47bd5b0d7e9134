package system

import (
	"bytes"
	"testing"

	"github.com/embedbench/embedbench/embedworkload/allocs"
)

func TestMovingCodeChangesNoByteAndAllocatesNothing(t *testing.T) {
	before := bytes.Clone(ownCode())
	if made := allocs.Least(3, CodeMover()); made.Objects != 0 || len(before) == 0 || !bytes.Equal(before, ownCode()) {
		t.Errorf("allocated %+v, or changed some of %d bytes", made, len(before))
	}
}
