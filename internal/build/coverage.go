package build

import (
	"context"
	"path/filepath"

	"github.com/embedbench/embedbench/internal/change"
	"github.com/embedbench/embedbench/internal/worker"
	"github.com/embedbench/embedbench/internal/workersource"
)

// Coverage builds a worker whose engine marks which functions of code have run. It must never be timed.
func (t *Target) Coverage(ctx context.Context, code *change.Code, cache *Cache) (worker.Binary, error) {
	marked := &Target{
		Engine: code.Marked(t.module() + "/marks"), Side: t.Side, tool: t.tool, dir: t.dir + "-coverage", unoptimized: true,
	}
	if _, err := prepare(marked); err != nil {
		return worker.Binary{}, err
	}
	return marked.Link(ctx, 0, cache)
}

// Coverage builds the host's test binaries with an engine that marks its functions, as Target.Coverage does.
func (h *Host) Coverage(ctx context.Context, code *change.Code) (worker.Binary, error) {
	request := h.request
	request.Engine, request.Dir = code.Marked(workersource.Module+"/marks"), filepath.Join(request.Dir, "coverage")
	marked, err := PrepareHost(ctx, h.workspace.tool, request)
	if err != nil {
		return worker.Binary{}, err
	}
	return marked.Compile(ctx)
}
