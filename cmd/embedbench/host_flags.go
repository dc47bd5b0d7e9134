package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/embedbench/embedbench/internal/build"
	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/side"
)

// buildFlags declares --build, and the flag of each side that can have settings of its own.
func (c *command) buildFlags(sides ...side.Side) {
	declare := func(name string, settings *[]string, usage string) {
		c.Flags().Var(value{kind: "KEY=VALUE", repeatable: true, set: func(text string) error {
			*settings = append(*settings, text)
			return build.Set(&evidence.BuildSettings{}, text)
		}}, name, usage)
	}
	declare("build", &c.sharedBuild,
		"a build setting: tags, ldflags, gcflags, pgo, go, GOAMD64, GOARM64, GOEXPERIMENT or CGO_ENABLED")
	for _, of := range sides {
		declare(string(of)+"-build", &c.request.Versions.At(of).Build, fmt.Sprintf("a build setting of the %s alone", of))
	}
}

const hostForms = "the folder of a Go module, or DIR@REF"

// benchmarkFlags declares the flags that make a module's Go benchmarks the workloads.
func (c *command) benchmarkFlags() {
	flags, b := c.Flags(), &c.benchmarks
	flags.StringArrayVar(&b.Packages, "package", nil,
		"the workloads are the Go benchmarks of the packages `PATTERN`, such as ./...")
	flags.Var(value{kind: "REGEXP", set: func(text string) error {
		b.Pattern = text
		_, err := regexp.Compile(text)
		return err
	}}, "bench", "only the benchmarks that go test -bench would select with this")
	flags.Var(value{kind: "ARG", repeatable: true, set: func(text string) error {
		b.TestArgs = append(b.TestArgs, text)
		return checkTestArg(text)
	}}, "test-arg", "an argument for the test binaries, such as -test.short")
	flags.Var(nonEmpty("DIR[@REF]", &b.Host, hostForms), "host",
		"the module that has the benchmarks (default: the current one)")
}

// checkTestArg refuses the flags of package testing that embedbench sets itself.
func checkTestArg(arg string) error {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	own, taken := map[string]string{
		"test.bench": "--bench", "test.benchtime": "--benchtime", "test.count": "--pairs", "test.cpu": "--procs",
		"test.run": "--skip-tests", "test.timeout": "--timeout",
	}[name]
	if taken && strings.HasPrefix(arg, "-") {
		return fmt.Errorf("embedbench sets -%s itself; use %s", name, own)
	}
	return nil
}

func (c *command) referenceHostFlag() {
	c.Flags().Var(nonEmpty("DIR[@REF]", &c.request.Versions.Reference.Host, hostForms),
		"reference-host", "the reference's module, to judge a change of the host's own code (default: --host)")
}
