// Command mcpb packs one clarkcant binary as an MCP bundle, the zip file that
// Claude Desktop installs with a click. goreleaser.yaml runs it for each build.
package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

func main() {
	binary := flag.String("binary", "", "the clarkcant binary to pack")
	goos := flag.String("os", "", "its system: linux, darwin or windows")
	version := flag.String("version", "", "its version, such as 1.2.0")
	out := flag.String("out", "", "the .mcpb file to write")
	flag.Parse()

	if err := pack(*binary, *goos, *version, *out); err != nil {
		fmt.Fprintln(os.Stderr, "mcpb:", err)
		os.Exit(1)
	}
}

func pack(binary, goos, version, out string) error {
	if slices.Contains([]string{binary, goos, version, out}, "") {
		return errors.New("-binary, -os, -version and -out are all required")
	}
	manifest, err := newManifest(goos, version)
	if err != nil {
		return err
	}
	manifestJSON, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return err
	}

	var bundle bytes.Buffer
	archive := zip.NewWriter(&bundle)
	err = errors.Join(
		add(archive, "manifest.json", 0o644, manifestJSON),
		add(archive, manifest.Server.EntryPoint, 0o755, program),
		archive.Close(),
	)
	if err != nil {
		return err
	}
	return os.WriteFile(out, bundle.Bytes(), 0o644)
}

func add(archive *zip.Writer, name string, mode fs.FileMode, content []byte) error {
	// A fixed date, so that the same binary always gives the same bundle.
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	file, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return err
}
