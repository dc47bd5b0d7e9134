package worker

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/system"
)

// SizeLimit bounds a worker binary, which is usually under 10 MiB.
const SizeLimit = 1 << 30

// A Binary is a worker, ready to run.
type Binary struct {
	Side side.Side
	Path string
	// SHA256 is in hexadecimal.
	SHA256 string
	// Packages has the test binaries of a host module, by import path. Path is then their folder,
	// and SHA256 a digest of theirs.
	Packages map[string]TestBinary
}

// Stage copies a binary to a private path as a read-only executable, so that
// what is hashed is what runs, whatever happens to the original.
func Stage(of side.Side, original, path string) (Binary, error) {
	if info, err := os.Stat(original); err != nil || !info.Mode().IsRegular() || info.Size() > SizeLimit {
		return Binary{}, fmt.Errorf("the %s worker %s is not a file of at most 1 GiB; name one that `embedbench build` wrote",
			of, original)
	}
	source, err := os.Open(original)
	if err != nil {
		return Binary{}, err
	}
	defer source.Close()
	err = system.WithoutForks(func() error {
		copied, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o500)
		if err != nil {
			return err
		}
		_, err = io.Copy(copied, source)
		return errors.Join(err, copied.Close())
	})
	if err != nil {
		return Binary{}, fmt.Errorf("staging the %s worker: %w", of, err)
	}
	return Hash(of, path)
}

// Hash identifies the binary at a private path.
func Hash(of side.Side, path string) (Binary, error) {
	file, err := os.Open(path)
	if err != nil {
		return Binary{}, err
	}
	defer file.Close()
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return Binary{Side: of, Path: path, SHA256: hex.EncodeToString(digest.Sum(nil))}, err
}

// Unchanged hashes the binary again.
func (b Binary) Unchanged() (err error) {
	if b.Packages != nil {
		for _, tests := range b.Packages {
			err = errors.Join(err, tests.Unchanged())
		}
		return err
	}
	now, err := Hash(b.Side, b.Path)
	if err == nil && now.SHA256 != b.SHA256 {
		err = fmt.Errorf("its SHA-256 was %s and is %s", b.SHA256, now.SHA256)
	}
	if err != nil {
		return fmt.Errorf("the staged %s worker changed during the run, so the samples prove nothing: %w", b.Side, err)
	}
	return nil
}
