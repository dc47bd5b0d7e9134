module github.com/embedbench/embedbench/embedworkload

// The worker must build with any Go that users compare by --build go=PATH.
go 1.24

// An engine with a newer go line must not change the runtime defaults of one side.
godebug default=go1.24

require github.com/yuin/gopher-lua v1.1.2
