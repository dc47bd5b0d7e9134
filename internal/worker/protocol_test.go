package worker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/catalog"
)

var (
	userdata   = catalog.InSuite(catalog.Core)[0]
	request    = Request{Mode: Sample, Units: 3}
	soundReply = fmt.Sprintf(`{"protocol":5,"side":"candidate","workload":"state_full","gc_mode":"automatic","units":3,"checksum":"%d",`+
		`"wall_ns":9,"bytes":8,"peak_rss":7}`, catalog.Checksum(userdata, 3))
)

func TestOnlyTheAnswerToTheRequestIsAccepted(t *testing.T) {
	if reply, err := parseReply([]byte(soundReply), userdata, request); err != nil || reply.WallNS != 9 {
		t.Fatalf("%+v, %v", reply, err)
	}
	for want, edit := range map[string][2]string{
		"suite protocol 6":     {`:5`, `:6`},
		"workload \"userdata":  {`state_full`, `userdata`},
		"gc_mode":              {`automatic`, `off`},
		"ran 4 units":          {`:3`, `:4`},
		"wrong checksum":       {`"checksum":"`, `"checksum":"1","x":"`},
		"negative":             {`:8`, `:-8`},
		"no time":              {`:9`, `:0`},
		"not that of a worker": {`}`, `} and more`},
		"no peak memory":       {`:7}`, `:0}`},
		"it broke":             {`}`, `,"error":"it broke"}`},
	} {
		if _, err := parseReply([]byte(strings.Replace(soundReply, edit[0], edit[1], 1)), userdata, request); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParseReply(f *testing.F) {
	f.Add([]byte(soundReply))
	f.Add([]byte(`{"protocol":5,"description":{"missing_for_workload":{"a":"b"}},"batches":[{"wall_ns":1}],"files":{"a":"b"}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if reply, err := parseReply(text, userdata, request); err == nil &&
			(reply.Checksum != catalog.Checksum(userdata, 3) || reply.WallNS <= 0) {
			t.Fatalf("accepted %+v", reply)
		}
		if reply, err := parseReply(text, userdata, Request{Mode: Describe}); err == nil && reply.Description == nil {
			t.Fatal("accepted a description that is none")
		}
	})
}
