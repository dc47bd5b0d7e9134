package evidence

import "strings"

// BuildSettings are the user's build options for one side. An empty field is the default.
type BuildSettings struct {
	// Tags is a list with commas. LDFlags and GCFlags are as go build takes them.
	Tags    string `json:"tags,omitempty"`
	LDFlags string `json:"ldflags,omitempty"`
	GCFlags string `json:"gcflags,omitempty"`
	// PGO is the path of a CPU profile, and PGODigest the SHA-256 of its content.
	PGO       string `json:"pgo,omitempty"`
	PGODigest string `json:"pgo_sha256,omitempty"`
	// Go is a go executable.
	Go           string `json:"go,omitempty"`
	GOAMD64      string `json:"GOAMD64,omitempty"`
	GOARM64      string `json:"GOARM64,omitempty"`
	GOEXPERIMENT string `json:"GOEXPERIMENT,omitempty"`
	CgoEnabled   string `json:"CGO_ENABLED,omitempty"`
}

// A Setting is one field of BuildSettings, under the key that users write.
type Setting struct {
	Key   string
	Value *string
}

// IsVariable reports whether the go command takes the setting from its environment.
func (s Setting) IsVariable() bool { return s.Key == strings.ToUpper(s.Key) }

// List has every setting that users can give.
func (b *BuildSettings) List() []Setting {
	return []Setting{
		{"tags", &b.Tags}, {"ldflags", &b.LDFlags}, {"gcflags", &b.GCFlags}, {"pgo", &b.PGO}, {"go", &b.Go},
		{"GOAMD64", &b.GOAMD64}, {"GOARM64", &b.GOARM64}, {"GOEXPERIMENT", &b.GOEXPERIMENT}, {"CGO_ENABLED", &b.CgoEnabled},
	}
}

// String lists the settings that are not the default.
func (b BuildSettings) String() string {
	var given []string
	for _, s := range b.List() {
		if *s.Value != "" {
			given = append(given, s.Key+"="+*s.Value)
		}
	}
	return strings.Join(given, ", ")
}

// TagsWith returns Tags with tag appended. Either may be empty.
func (b BuildSettings) TagsWith(tag string) string { return strings.Trim(b.Tags+","+tag, ",") }

// Portable leaves out the paths, which differ between machines.
func (b BuildSettings) Portable() BuildSettings {
	b.PGO, b.Go = "", ""
	return b
}
