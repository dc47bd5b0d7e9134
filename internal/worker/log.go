package worker

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	// LogLimit bounds what one worker may print.
	LogLimit = 64 << 20
	// longLogLimit replaces LogLimit in a long sample, which runs and logs about a hundred times as long.
	longLogLimit = 4 << 30
	logTail      = 4 << 10
)

// Printed describes a worker's output.
type Printed struct {
	Lines int
	// Tail is its end, ready to follow an error message.
	Tail string
}

// A boundedLog keeps the end of a worker's output, and stops one that floods it.
type boundedLog struct {
	tail        []byte
	size, limit int64
	lines       int
	abort       context.CancelCauseFunc
}

func (l *boundedLog) Write(text []byte) (int, error) {
	if l.size += int64(len(text)); l.size > l.limit {
		l.abort(fmt.Errorf("it printed more than %s; take the printing out of the engine", humanize.IBytes(uint64(l.limit))))
	}
	l.lines += bytes.Count(text, []byte("\n"))
	l.tail = append(l.tail, text...)
	l.tail = l.tail[:copy(l.tail, l.tail[max(0, len(l.tail)-logTail):])]
	return len(text), nil
}

// String is the tail as the end of an error message.
func (l *boundedLog) String() string {
	if len(bytes.TrimSpace(l.tail)) == 0 {
		return ""
	}
	return "\nthe end of its log:" + indented(string(l.tail))
}

// indented sets output off from the message that it follows.
func indented(output string) string {
	return strings.ReplaceAll("\n"+strings.TrimSpace(output), "\n", "\n    ")
}
