package evidence

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

const (
	chainKey    = `,"chain":"`
	chainDigits = 16
)

// A Chain ends each line with a digest of everything up to that point. The
// completion's digest shows that a file is damaged; the chain shows where.
type Chain struct{ lines hash.Hash }

// NewChain starts the chain of a file.
func NewChain() Chain { return Chain{sha256.New()} }

// Digest is the SHA-256 of the lines so far.
func (c Chain) Digest() string { return hex.EncodeToString(c.lines.Sum(nil)) }

// Seal turns a JSON object without its closing brace into the next line.
func (c Chain) Seal(body []byte) []byte {
	c.lines.Write(body)
	end := []byte(chainKey + c.Digest()[:chainDigits] + "\"}\n")
	c.lines.Write(end)
	return append(bytes.Clone(body), end...)
}

// Body returns a sealed line without its chain field and closing brace.
func Body(line []byte) []byte { return line[:max(0, bytes.LastIndex(line, []byte(chainKey)))] }

// follows reports whether line, without its line end, is the next of the chain.
func (c Chain) follows(line []byte) bool {
	sealed := c.Seal(Body(line))
	return bytes.Equal(sealed[:len(sealed)-1], line)
}
