package build

import (
	"strings"
	"testing"
)

func TestBenchmarkLoopsGetAUnitEnd(t *testing.T) {
	// Each @ is where a call must go.
	const marked = `package a_test // import "a"
import ("testing"; t "testing")
func BenchmarkA(b *testing.B) {
	for i := 0; i < b.N; i++ {@ for range c.N { for range b.Items {} } }
	for range b.N {@
	}
	for b.Loop() {@}
	b.RunParallel(func(p *t.PB) { for p.Next() {@} })
	for rows.Next() { _ = b.N }
}
type suite struct{ bench *testing.B }
func (s suite) run() { for n := s.bench.N; n > 0; n-- {@} }
`
	want := strings.NewReplacer("@", "_embedbench.EndUnit();",
		"a_test", `a_test; import _embedbench "github.com/embedbench/embedbench/embedworkload/gobench"`).Replace(marked)
	if got := string(withUnitEnds([]byte(strings.ReplaceAll(marked, "@", "")))); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := string(withUnitEnds([]byte("package a\n"))); !strings.HasPrefix(got, `package a; import _ "`) {
		t.Errorf("got %s", got)
	}
}

func TestGOFLAGS(t *testing.T) {
	for flags, want := range map[string]string{
		"": "",
		"-mod=mod -trimpath -pgo=auto -race=false":       "",
		`--tags=a,b '-ldflags=-X "m.v=1 2"' -gcflags=-B`: `tags=a,b, ldflags=-X "m.v=1 2", gcflags=all=-B`,
		"-cover":                    "GOFLAGS has -cover",
		"-tags=gopherlua_reference": "marks the reference",
	} {
		settings, err := fromGOFLAGS(flags)
		if err == nil && settings.String() != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q and %v", flags, settings, err)
		}
	}
}
