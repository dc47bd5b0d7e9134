// Command pack writes the archive of the worker's source: pack ROOT ARCHIVE.
package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"log"
	"os"
	"strings"
)

func main() {
	archive, err := pack(os.DirFS(os.Args[1]))
	if err == nil {
		err = os.WriteFile(os.Args[2], archive, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// pack stores files with no times and no compression, so the same source gives the same bytes.
func pack(root fs.FS) ([]byte, error) {
	const worker = "embedworkload/"
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, pattern := range []string{"stock.*", worker + "*.go", worker + "*/*.go"} {
		names, err := fs.Glob(root, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			text, err := fs.ReadFile(root, name)
			if err != nil {
				return nil, err
			}
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: strings.TrimPrefix(name, worker)})
			if err == nil {
				_, err = entry.Write(text)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
