// Package progress tells the user how far a run is: with a bar on a terminal,
// and with plain lines in a log.
package progress

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// logInterval is how often a log gets a line while one phase goes on.
const logInterval = 10 * time.Second

// A Meter shows one phase at a time. It is safe for concurrent use, and a nil one is silent.
type Meter struct {
	out      io.Writer
	terminal bool

	mutex       sync.Mutex
	bar         *progressbar.ProgressBar
	title       string
	done, total int
	logged      time.Time
}

// New makes a meter that writes to out.
func New(out io.Writer, terminal bool) *Meter { return &Meter{out: out, terminal: terminal} }

// Phase starts work of so many steps. A phase with the title of the last one is not logged again.
func (m *Meter) Phase(title string, steps int) {
	if m == nil {
		return
	}
	m.Clear()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.terminal {
		m.bar = progressbar.NewOptions(max(steps, 1),
			progressbar.OptionSetWriter(m.out), progressbar.OptionSetDescription(title), progressbar.OptionSetWidth(30),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(200*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	} else if title != m.title {
		fmt.Fprintln(m.out, title)
		m.logged = time.Now()
	}
	m.title, m.done, m.total = title, 0, steps
}

// Step counts one step of the phase as done.
func (m *Meter) Step() {
	if m == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done++
	if m.bar != nil {
		_ = m.bar.Add(1)
	} else if time.Since(m.logged) > logInterval {
		fmt.Fprintf(m.out, "%s: %d of %d\n", m.title, m.done, m.total)
		m.logged = time.Now()
	}
}

// Clear takes the bar off the screen.
func (m *Meter) Clear() {
	if m == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}
