package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/embedbench/embedbench/internal/system"
)

// ErrCannotWrite is wrapped by errors in writing the evidence file.
var ErrCannotWrite = errors.New("cannot write the evidence")

// Output says where evidence goes. With no Path it is only kept in memory.
type Output struct {
	Path      string
	Overwrite bool
	// Flag names the flag that set Path, for error messages. Empty means --output.
	Flag string
}

func (o Output) flag() string { return cmp.Or(o.Flag, "--output") }

// Check refuses a path that cannot take the evidence, before any work starts.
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

// create opens the file, empty and locked.
func (o Output) create() (*evidenceFile, error) {
	flags := os.O_WRONLY | os.O_CREATE
	if !o.Overwrite {
		flags |= os.O_EXCL
	}
	file, err := os.OpenFile(o.Path, flags, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil, o.exists()
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w; choose another %s", ErrCannotWrite, err, o.flag())
	}
	if system.LockedByAnother(file) {
		return nil, errors.Join(fmt.Errorf("%w: another run is writing %s; choose another --output", ErrCannotWrite, o.Path), file.Close())
	}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		if err := file.Truncate(0); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return &evidenceFile{file: file, flag: o.flag()}, nil
}

// An evidenceFile undoes a partial write, so that the file ends in a whole line.
type evidenceFile struct {
	file    *os.File
	flag    string
	written int64
}

func (f *evidenceFile) Write(lines []byte) (int, error) {
	if _, err := f.file.Write(lines); err != nil {
		_ = f.file.Truncate(f.written) // The write error is the one to report.
		return 0, fmt.Errorf("%w: %w; free some space or choose another %s", ErrCannotWrite, err, f.flag)
	}
	f.written += int64(len(lines))
	return len(lines), nil
}

// MakeIgnoredFolder creates dir, if it is missing, with a .gitignore that keeps an enclosing checkout clean.
func MakeIgnoredFolder(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644)
}
