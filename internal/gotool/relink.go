package gotool

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Relinker links a program again from the packages that the go command has compiled.
// That takes half the time of the go command, and no later edit of the source reaches it.
type Relinker struct {
	tool *Tool
	dir  string
	// args are the linker's, after its output file. The last is the main package's archive.
	args []string
}

var (
	workLine = regexp.MustCompile(`(?m)^WORK=(.+)$`)
	linkLine = regexp.MustCompile(`(?m)^(?:GOROOT=('.*?') )?.*link"? -o (?:"[^"]+"|\S+) (-importcfg .+)$`)
	// The go command shows an argument with spaces or quotes in it as a Go string.
	shownArgument = regexp.MustCompile(`"(?:\\.|[^"\\])*"|\S+`)
)

// Compile runs a go command that links one program, such as "build" or "test", and keeps its temporary files
// in the folder work. The Relinker is nil with a Go that does not show how it links.
func (t *Tool) Compile(ctx context.Context, dir, work, command string, args ...string) (*Relinker, error) {
	_, trace, err := t.With("GOTMPDIR="+work).run(ctx, dir, t.command, slices.Concat([]string{command, "-x", "-work"}, args))
	if err != nil {
		// The output of -x buries the errors, so run again without it.
		_, err = t.Run(ctx, dir, append([]string{command}, args...)...)
		return nil, err
	}
	workFolder, link := workLine.FindStringSubmatch(trace), linkLine.FindStringSubmatch(trace)
	if workFolder == nil || link == nil {
		return nil, nil
	}
	r := &Relinker{tool: t.With("GOMAXPROCS=1", "GOROOT="+strings.Trim(link[1], "'")), dir: dir} // Several links run at once.
	for _, arg := range shownArgument.FindAllString(link[2], -1) {
		if unquoted, err := strconv.Unquote(arg); err == nil && arg[0] == '"' {
			arg = unquoted
		}
		r.args = append(r.args, strings.ReplaceAll(arg, "$WORK", workFolder[1]))
	}
	return r, nil
}

// Link writes the program with its functions in the order that a seed gives. Its error is the linker's standard error.
func (r *Relinker) Link(ctx context.Context, out string, layout int64) error {
	last := len(r.args) - 1
	args := slices.Concat([]string{"-o", out}, r.args[:last], []string{fmt.Sprint("-randlayout=", layout)}, r.args[last:])
	_, _, err := r.tool.run(ctx, r.dir, r.tool.linker, args)
	return err
}
