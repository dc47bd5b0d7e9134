package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/embedbench/embedbench/internal/system"
)

// Output says where evidence goes. With no Path it is only kept in memory.
type Output struct {
	Path      string
	Overwrite bool
}

// Check refuses early, before any work, what Start would refuse.
func (o Output) Check() error {
	if o.Path == "" {
		return nil
	}
	if folder, err := os.Stat(filepath.Dir(o.Path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("--output: the folder %s does not exist; create it first", filepath.Dir(o.Path))
	}
	if info, err := os.Stat(o.Path); err == nil && info.IsDir() {
		return fmt.Errorf("--output: %s is a folder; name a file", o.Path)
	} else if err == nil && !o.Overwrite {
		return o.exists()
	}
	return nil
}

func (o Output) exists() error {
	return fmt.Errorf("%s exists; pass --overwrite to replace it, or choose another --output", o.Path)
}

func (o Output) create() (*os.File, error) {
	flags := os.O_WRONLY | os.O_CREATE
	if !o.Overwrite {
		flags |= os.O_EXCL
	}
	file, err := os.OpenFile(o.Path, flags, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil, o.exists()
	} else if err != nil {
		return nil, fmt.Errorf("--output: %w", err)
	}
	if system.LockedByAnother(file) {
		return nil, errors.Join(fmt.Errorf("another run is writing %s; choose another --output", o.Path), file.Close())
	}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		if err := file.Truncate(0); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return file, nil
}

// A Writer records a run as it goes. It is safe for concurrent use.
type Writer struct {
	// Run may be read while no Write is under way.
	Run *Run

	mutex   sync.Mutex
	chain   Chain
	file    *os.File
	written int64
	broken  error
}

// Start replaces the output with a file that holds the policy.
func Start(output Output, policy Policy) (*Writer, error) {
	w := &Writer{Run: &Run{}, chain: NewChain()}
	if output.Path != "" {
		var err error
		if w.file, err = output.create(); err != nil {
			return nil, err
		}
	}
	if err := w.Write(policy); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Write appends records that belong together: the file gets all of them or none.
func (w *Writer) Write(records ...Record) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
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
		if w.file == nil {
			continue
		}
		object, err := json.Marshal(record)
		if err != nil {
			return err
		}
		lines = append(lines, w.chain.Seal(fmt.Appendf(nil, `{"type":%q,%s`, record.kind(), object[1:len(object)-1]))...)
	}
	if w.file == nil {
		return nil
	}
	if _, err := w.file.Write(lines); err != nil {
		_ = w.file.Truncate(w.written) // Leave whole lines, if the file still lets us.
		return fmt.Errorf("cannot write the evidence: %w; free some space or choose another --output", err)
	}
	w.written += int64(len(lines))
	return nil
}

// Close ends the file as it stands.
func (w *Writer) Close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}
