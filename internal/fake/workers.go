package fake

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/engine"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/metric"
	"github.com/embedbench/embedbench/internal/program"
	"github.com/embedbench/embedbench/internal/provenance"
	"github.com/embedbench/embedbench/internal/side"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workload"
)

// builder makes programs whose binaries are text files with an engine's traits.
type builder struct{ program.Worker }

type textProgram struct {
	*program.Info
	traits string
}

func (builder) Read(ctx context.Context, w *program.Workspace, of side.Side, v program.Version) (program.Program, error) {
	dir, err := os.MkdirTemp(w.Dir, "")
	if err != nil {
		return nil, err
	}
	source, err := engine.Resolve(ctx, nil, v.Engine, filepath.Join(dir, "checkout"))
	if err != nil {
		return nil, err
	}
	return textProgram{&program.Info{Side: of, Version: v, Engine: source, Dir: dir}, string(source.Modules[0].Files["traits.go"])}, nil
}

func (p textProgram) Build(ctx context.Context) error {
	if strings.Contains(p.traits, " broken ") {
		return errors.New("it does not compile")
	}
	binary, err := p.Link(ctx, nil, 0, nil)
	p.Subject = &provenance.Subject{Binary: binary, Record: evidence.Worker{Engine: p.Engine.Engine, SHA256: binary.SHA256, Verified: true}}
	return err
}

func (textProgram) Check(context.Context, program.Program) (*evidence.Tests, error) { return nil, nil }

func (p textProgram) Link(_ context.Context, _ []workload.Workload, seed int64, _ *build.Cache) (worker.Binary, error) {
	path := filepath.Join(p.Dir, fmt.Sprint(seed))
	if err := os.WriteFile(path, fmt.Appendf(nil, "%s layout=%d ", p.traits, seed%3-1), 0o600); err != nil {
		return worker.Binary{}, err
	}
	return worker.Hash(p.Side, path)
}

func (p textProgram) Coverage(ctx context.Context, _ *change.Code) (worker.Binary, error) {
	return p.Link(ctx, nil, 1, nil)
}

// processes answer every request from the traits in the binary.
type processes struct{}

// unitTime is how long a unit takes without any trait.
const unitTime = 10 * time.Microsecond

func (processes) Run(_ context.Context, ring worker.Ring) ([]worker.Reply, error) {
	w, replies := ring.Workload, make([]worker.Reply, len(ring.Calls))
	for i, call := range ring.Calls {
		text, err := os.ReadFile(call.Binary.Path)
		if err != nil || bytes.Contains(text, []byte(" crashes:"+w.Name+" ")) {
			return replies, cmp.Or(err, fmt.Errorf("%s worker, %s: it crashed", call.Binary.Side, w.Name))
		}
		if w.Procs > 1 && bytes.Contains(text, []byte(" races:"+w.Name+" ")) {
			return replies, fmt.Errorf("%s worker, %s: it raced", call.Binary.Side, w.Name)
		}
		if bytes.Contains(text, []byte(" hangs:"+w.Name+" ")) {
			return replies, worker.ErrOverdue
		}
		trait := func(name string) (value float64) {
			_, rest, _ := strings.Cut(string(text), " "+name+"=")
			_, _ = fmt.Sscan(rest, &value)
			return value
		}
		reply, units := &replies[i], call.Request.Units
		factor := cmp.Or(trait(w.Name), 1) * (1 + trait("noise")*trait("layout"))
		if call.Request.Mode == worker.Long {
			units, factor = call.Request.MaxUnits, factor*cmp.Or(trait("late:"+w.Name), 1)
			reply.TotalUnits = units
		}
		took := int64(factor * float64(unitTime) * float64(units+call.Request.ExtraUnits))
		reply.Units, reply.GCMode, reply.Trial.Timed = call.Request.Units, w.GCMode, time.Duration(took)
		reply.Totals = metric.Totals{CPUNS: took, WallNS: took, Bytes: 64 * int64(units), Allocs: int64(units), PeakRSS: 1 << 20}
		kept, done := int64(trait("leaks:"+w.Name)), 0
		reply.Leftovers.Objects = kept * int64(units)
		for _, gap := range call.Request.Gaps {
			done += gap
			reply.Readings = append(reply.Readings, metric.Leftovers{Objects: kept * int64(done)})
		}
		if trait(w.Name) != 0 {
			reply.Coverage.Timed = []int{0, 1} // A workload with a trait runs both functions of the engine.
		}
	}
	return replies, nil
}

func (p processes) RunShared(ctx context.Context, rings []worker.Ring) (outcomes []worker.Outcome) {
	for _, ring := range rings {
		replies, err := p.Run(ctx, ring)
		outcomes = append(outcomes, worker.Outcome{Replies: replies, Err: err})
	}
	return outcomes
}
