package system

import "testing"

func TestProcessorsHaveAModel(t *testing.T) {
	const armCore = "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd0c\n\n"
	for cpuinfo, want := range map[string]string{
		"processor\t: 0\nmodel name\t: AMD EPYC\n": "AMD EPYC",
		armCore + armCore:                          "implementer 0x41, part 0xd0c",
	} {
		if got := modelIn(cpuinfo); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
