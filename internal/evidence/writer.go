package evidence

import (
	"encoding/json"
	"fmt"
	"io"
)

// A Writer records a run as it goes. It is not safe for concurrent use.
type Writer struct {
	// Run has what was written so far.
	Run *Run

	out    io.Writer
	chain  Chain
	broken error
}

// Start writes the policy to out. With a nil out, the records are only kept in memory.
func Start(out io.Writer, policy Policy) (*Writer, error) {
	w := &Writer{Run: &Run{}, out: out, chain: NewChain()}
	return w, w.Write(policy)
}

// Write appends records that belong together, in one write. After an error it writes nothing more.
func (w *Writer) Write(records ...Record) error {
	if w.broken == nil {
		w.broken = w.write(records)
	}
	return w.broken
}

func (w *Writer) write(records []Record) error {
	var lines []byte
	for _, record := range records {
		if completion, ok := record.(Completion); ok {
			completion.RecordsSHA256 = w.chain.Digest()
			record = completion
		}
		w.Run.Line++
		if err := w.Run.Add(record); err != nil {
			return err
		}
		if w.out == nil {
			continue
		}
		object, err := json.Marshal(record)
		if err != nil {
			return err
		}
		lines = append(lines, w.chain.Seal(fmt.Appendf(nil, `{"type":%q,%s`, record.kind(), object[1:len(object)-1]))...)
	}
	if len(lines) == 0 {
		return nil
	}
	_, err := w.out.Write(lines)
	return err
}
