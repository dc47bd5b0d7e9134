// Command minimal is the least that a program can do with an engine. Its size is
// what `embedbench measure` reports as the cost of linking one.
package main

import (
	"os"

	lua "github.com/yuin/gopher-lua"
)

func main() {
	if err := lua.NewState().DoString("return 1"); err != nil {
		os.Exit(1)
	}
}
