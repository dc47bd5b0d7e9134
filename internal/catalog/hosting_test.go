package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInputsAsPeopleSaveThem(t *testing.T) {
	const want = `{"1":[true,null],"day":"2024-01-02","n":1.5}`
	for _, c := range []struct{ name, text, want string }{
		{"a.json", "\ufeff{\r\n\t\"n\": 1.5, \"day\": \"2024-01-02\",\r\n\t\"1\": [true, null]}\r\n\r\n", want},
		{"a.JSON", want, want},
		{"a.yaml", "\ufeff---\r\nn: 1.5\r\n\r\nday: 2024-01-02\r\n1: [true, ~]\r\n---\r\n", want},
		{"a.yml", "<<: {n: 1.5}\nday: 2024-01-02\n1: [true, null]\n", want},
		{"a.json", "{\n\"n\": 1,\n}", "line 3"},
		{"a.yaml", "n: 1\n---\nn: 2\n", "a second document"},
		{"a.yaml", "n: 1\nn: 2\n", "duplicate of line 1"},
		{"a.yaml", "<<: [{n: 1.5, 1: 0}, {n: 2, day: &d 2024-01-02}]\n1: [true, null]\nday: *d\n", want},
		{"a.yaml", "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a,", 2000) + "]", "aliases written out"},
		{"a.yaml", "a: &a [*a]", "aliases written out"},
		{"a.yaml", "n: .inf\n", "unsupported value"},
		{"a.yaml", "# nothing\n", "it is empty"},
		{"a.json", strings.Repeat(" ", InputLimit) + "1", "limit of 16 MiB"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		input, err := readInput(path)
		if string(input.Value) != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%.80q: got %s and %v, want %s", c.text, input.Value, err, c.want)
		}
	}
}

// A mapping that takes quadratic time would need minutes.
func TestMappingWithManyKeys(t *testing.T) {
	const keys = 300_000
	var text strings.Builder
	for i := range keys {
		fmt.Fprintf(&text, "k%d: %d\n", i, i)
	}
	value, err := decodeYAML([]byte(text.String()))
	if fields, _ := value.(map[string]any); len(fields) != keys || fields["k7"] != 7 {
		t.Errorf("%d keys, %v", len(fields), err)
	}
}
