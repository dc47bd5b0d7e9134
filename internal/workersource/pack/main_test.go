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
	if got, _ := os.ReadFile("../source.zip"); !bytes.Equal(got, want) {
		t.Fatal("source.zip is stale; run `go generate ./...`")
	}
}
