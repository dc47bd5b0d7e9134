package evidence

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// LineLimit is the most bytes in one record. The largest possible policy fits several times over.
const LineLimit = 16 << 20

// ErrIncomplete means that a file is valid, but ends before the run did.
var ErrIncomplete = errors.New("the evidence ends without a completion: the run broke off, or the file was cut")

// A Fault is damage at one line of a file.
type Fault struct {
	Line int
	Err  error
}

// Error starts with the line.
func (f *Fault) Error() string { return fmt.Sprintf("line %d: %v", f.Line, f.Err) }

// Unwrap returns the underlying error.
func (f *Fault) Unwrap() error { return f.Err }

var decoders = map[string]func([]byte) (Record, error){
	Policy{}.kind(): decode[Policy], Layout{}.kind(): decode[Layout],
	Sample{}.kind(): decode[Sample], Failure{}.kind(): decode[Failure],
	LongSample{}.kind(): decode[LongSample], LeakSample{}.kind(): decode[LeakSample], Cause{}.kind(): decode[Cause],
	Summary{}.kind(): decode[Summary], Completion{}.kind(): decode[Completion],
	CacheSample{}.kind(): decode[CacheSample],
}

func decode[R Record](line []byte) (Record, error) {
	var record R
	err := json.Unmarshal(line, &record)
	return record, err
}

// A Decoder decodes one line, given its record type. It returns a nil Record to skip the line.
type Decoder func(kind string, line []byte) (Record, error)

// Decode is the Decoder for the records of this release.
func Decode(kind string, line []byte) (Record, error) {
	if decoders[kind] == nil {
		return nil, fmt.Errorf("unknown record type %q; use the release that wrote the evidence", kind)
	}
	return decoders[kind](line)
}

// Read checks a file's chain, order, counts and checksums. With ErrIncomplete it
// also returns what the file holds. A BOM, CRLF and blank lines change nothing.
func Read(source io.Reader, decode Decoder) (*Run, error) {
	run, chain := &Run{}, NewChain()
	scanner := bufio.NewScanner(source)
	scanner.Buffer(nil, LineLimit)
	for number := 1; scanner.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		run.Line = number
		if err := run.addLine(chain, line, decode); err != nil {
			if run.byName != nil && run.Completion == nil && !json.Valid(line) && !scanner.Scan() {
				return run, &Fault{number, ErrIncomplete}
			}
			return nil, &Fault{number, err}
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, &Fault{
			run.Line + 1, fmt.Errorf("the line is longer than the limit of %d MiB, so this is not evidence", LineLimit>>20),
		}
	case err != nil:
		return nil, err
	case run.byName == nil:
		return nil, &Fault{1, errors.New("the file is empty; evidence is written with --output")}
	case !run.Ended():
		return run, &Fault{run.Line, ErrIncomplete}
	}
	return run, nil
}

func (r *Run) addLine(chain Chain, line []byte, decode Decoder) error {
	rest, isRecord := bytes.CutPrefix(line, []byte(`{"type":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	if !isRecord {
		return errors.New("this is not a record as embedbench writes it; use the file from --output unchanged, in UTF-8")
	}
	earlier := chain.Digest()
	if !chain.follows(line) {
		return errors.New("the record does not continue the digest chain: it was edited or moved, " +
			"or lines before it are missing; use the original file")
	}
	record, err := decode(string(kind), line)
	if err != nil || record == nil {
		return err
	}
	if completion, ok := record.(Completion); ok && completion.RecordsSHA256 != earlier {
		return errors.New("the completion's digest is not that of the records before it")
	}
	return r.Add(record)
}
