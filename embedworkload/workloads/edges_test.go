package workloads

import (
	"strings"
	"testing"
)

func TestWrongEdgeValuesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`check(-7 % 2, "é") --> -1, "é"`:     `-7 % 2, "é" differs: read 1, "é", expected -1, "é"`,
		`check("a,b") --> "a, b"`:            `"a,b" differs: read "a,b", expected "a, b"`,
		`check(1) --> "1"`:                   `1 differs: read 1, expected "1"`,
		`check(unpack({})) --> nil`:          "unpack({}) differs: read nothing, expected nil",
		`check(true, nil) --> true`:          "true, nil differs: read true, nil, expected true",
		"if false then\ncheck(1) --> 1\nend": "differs: read 0, expected 1",
		"check(1) --> 1\nlocal _ = check(2)": "differs: read 2, expected 1",
	} {
		req := sampleRequest(t, "lang_edges_numbers", 1)
		req.Program = "return function(seed, check)\n" + line + "\nreturn seed end"
		if _, err := serve(req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
