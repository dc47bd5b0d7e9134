package main

import (
	"bytes"
	"os"
	"testing"
)

func TestArchiveIsFresh(t *testing.T) {
	want, err := pack(os.DirFS("../../.."))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("../source.txtar"); !bytes.Equal(got, want) {
		t.Fatal("source.txtar is stale; run `go generate ./...`")
	}
}
