//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/embedbench/embedbench/internal/catalog"
	"github.com/embedbench/embedbench/internal/evidence"
)

const scripted = "compare --candidate v1.1.2 --metrics bytes,allocs "

func script(t *testing.T, name, text string) string {
	return write(t, filepath.Join(t.TempDir(), name), text)
}

func TestFolderOfScripts(t *testing.T) {
	t.Parallel()
	const module = "return { twice = function(n) return 2 * n end }\n"
	folder, path := fork{t, filepath.Join(t.TempDir(), "my rules")}, filepath.Join(t.TempDir(), "evidence.jsonl")
	folder.add("lib/util.lua", "\ufeff"+strings.ReplaceAll(module, "\n", "\r\n")).add("_private.lua", "error('no workload')").
		add("größe.LUA", "\ufeff#!/usr/bin/env lua\r\nlocal util = require 'lib.util'\r\nprint(util.twice(2)) io.write('x') "+
			"io.stdout:write(1)\r\nreturn {a = {1}}\r\n").
		add("lib/done.lua", "\ufeffreturn 1, 2").add("far/away.lua", "\ufeffreturn 3").
		add("set_up.lua", "package.path = 'far/?.lua' assert(require 'away' + select(2, "+
			"dofile 'lib/done.lua') + loadfile 'lib/done.lua'() == 6) local big = {} for i = 1, "+
			"1e4 do big[i] = {} end return function() return #big > 0 end").
		add("random.lua", "math.randomseed(4) return function() return {math.random(100)} end")
	defer folder.untouched()()
	o := embedbench(t, scripted+"--format json --script", folder.dir, "--output", path).exits(0).
		has(evidence.Pass, "größe:bytes", "random:allocs")
	if cells := decode[verdict](o).Cells; len(cells) != 18 || *o.cell("set_up:allocs").Candidate > 1 {
		t.Errorf("want three scripts, and set-up left out of the unit: %s", o)
	}
	if want := fmt.Sprintf(`"lib/util.lua":"%x"`, sha256.Sum256([]byte(module))); !strings.Contains(read(t, path), want) {
		t.Errorf("the evidence lacks %s", want)
	}
	embedbench(t, "list --suite host --script", folder.dir).exits(0).says(workloadsIn(catalog.Host, 3))
}

func TestScriptErrors(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"#!lua\r\nlocal a = 1\r\nlocal = 2\r\n":    {"does not compile", "bad.lua line:3"},
		"local a = 1\nif a then\n":                 {"does not compile", "bad.lua line:2"},
		"return function()\nerror('no stock') end": {"the script fails", "bad.lua:2: no stock"},
		"pcall(os.exit, 0)":                        {"calls os.exit", "return instead"},
		"require 'absent'":                         {"no file absent.lua beside the script"},
		"\xff\xfer\x00e\x00":                       {"UTF-16", "save it"},
		"local f = io.open('/dev/urandom') print(f:read(8):byte(1, 8)) f:close()": {"disagrees with itself", "--ignore-script-output"},
	} {
		embedbench(t, scripted+"--script", script(t, "bad.lua", text)).refuses(want...)
	}
	embedbench(t, scripted+"--timeout 2s --script", script(t, "loop.lua", "while true do end")).
		refuses("loop: it did not finish", "endless loop")
	embedbench(t, scripted+"--script", script(t, "userdata.lua", "")).refuses("same name as a built-in", "rename")
	embedbench(t, scripted+"--script", t.TempDir()).refuses("no .lua file")
	embedbench(t, scripted+"--ignore-script-output --script", script(t, "clock.lua", "return os.clock(), {}")).exits(0).
		says("was not compared")
}

func TestScriptMayWriteToAFile(t *testing.T) {
	t.Parallel()
	own := script(t, "own.lua", `io.output("out.txt") io.write("x") io.close() io.output(io.stdout) io.write("y")`)
	embedbench(t, scripted+"--script", own).exits(0)
	if got := read(t, filepath.Join(filepath.Dir(own), "out.txt")); got != "x" {
		t.Errorf("the file has %q", got)
	}
}

func TestEveryFailureIsListedAndTheRestJudged(t *testing.T) {
	t.Parallel()
	folder := fork{t, t.TempDir()}.add("a.lua", "error('no stock')").add("b.lua", "return {}").add("c.lua", "local = 1")
	for _, command := range []string{scripted, "measure --engine v1.1.2 "} {
		path := filepath.Join(t.TempDir(), "evidence.jsonl")
		live := embedbench(t, command+"--filter ^.$ --format json --script", folder.dir, "--output", path).
			refuses("no stock", "does not compile")
		got := decode[verdict](live)
		if got.Verdict != evidence.Error || len(got.Failures) != 2 || got.Failures[1].Workload != "c" ||
			len(got.Cells)+len(got.Figures) == 0 {
			t.Errorf("%+v", got)
		}
		if again := embedbench(t, "report --format json", path).exits(2); again.stdout != live.stdout {
			t.Errorf("report differs from the run: %s", again)
		}
	}
}

func TestScriptDifferenceIsShown(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"print('same') print(('Ab'):upper())":               "line 2 of its output: reference: AB candidate: ab",
		"return function() return {{('Ab'):upper()}} end":   `candidate: returned ({[1]={[1]="ab"}})`,
		"io.stdout:write('\\27[2J', ('Ab'):upper(), '\\n')": `candidate: \x1b[2Jab`,
	} {
		withPlant(t, "wrong-upper", "compare --metrics bytes --script", script(t, "upper.lua", text)).
			refuses("different results on the two engines", want)
	}
}

func TestUnitTooSlowForALeakCount(t *testing.T) {
	t.Parallel()
	slow := script(t, "slow.lua", "return function() os.execute('/bin/sleep 0.05') end")
	embedbench(t, "compare --candidate v1.1.2 --leak-time 4s --metrics leaked_objects --script", slow).
		exits(3).says("Too slow for a telling leak count", "Pass --leak-time")
}

func TestInputsDoNotDrift(t *testing.T) {
	t.Parallel()
	folder := fork{t, t.TempDir()}.add("in.json", `{"n": 1, "list": [1], "gone": true}`).
		add("chunk.lua", "obj.n = obj.n + 1 assert(obj.n == 2 and obj.gone) obj.gone = nil obj = nil").
		add("calls.lua", `local held, calls = obj, 0
function now(arg) table.insert(arg.list, 2) held.n = -held.n assert(#arg.list == 2 and held.n == -1 and not getmetatable(arg)) setmetatable(arg, {}) end
function late(arg) calls = calls + 1 if calls > 50 then arg.n = arg.n + 1 end return arg.n end`)
	const line = scripted + "--global obj=in.json --script "
	for _, flags := range []string{"chunk.lua", "calls.lua --arg in.json --call now", "calls.lua --arg in.json --call late"} {
		folder.run(line + flags).exits(0).says("were put back before each unit")
	}
}

func TestContextAndStateOfAScriptAreGated(t *testing.T) {
	t.Parallel()
	own := script(t, "own.lua", "local rows = {} for i = 1, 1000 do rows[i] = {} end return function() return #rows > 0 end")
	f := newFork(t).fatterTables().inCallbacks("").
		edit("vm.go", "func mainLoopWithContext(L *LState, baseframe *callFrame) {",
			"func mainLoopWithContext(L *LState, baseframe *callFrame) {\nplantedBytes = make([]byte, 64)")
	const line = "compare --metrics bytes,retained --causes=false --format json --filter own --script"
	o := f.run(line, own).exits(1).has(evidence.Pass, "own:bytes").has(evidence.Regression, "own:retained")
	if c := o.cell("own:retained"); *c.Candidate-*c.Reference < 1000*512 || *c.Reference > 1<<20 {
		t.Errorf("want the bytes of one state: %+v", c)
	}
	f.run(line, own, "--context").exits(1).has(evidence.Regression, "own:bytes")
}
