// Command manpages writes a man page for each of a clarkcant binary's commands, from its help.
//
//	go run ./internal/dev/manpages BINARY FOLDER
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: manpages BINARY FOLDER")
		os.Exit(2)
	}
	root := page{words: []string{"clarkcant"}, summary: "Talk to Clark from the shell and from MCP clients"}
	if err := writePages(os.Args[1], os.Args[2], root); err != nil {
		fmt.Fprintln(os.Stderr, "manpages:", err)
		os.Exit(1)
	}
}

// topicLine matches a help topic in the list that ends a command's help.
var topicLine = regexp.MustCompile(`(?m)^Additional help topics:\n  clarkcant (\S+) +(.*)$`)

// writePages writes p, and the pages of the commands and topics under it.
func writePages(binary, folder string, p page) error {
	help, helpErr := exec.Command(binary, slices.Concat([]string{"help"}, p.words[1:])...).Output()
	listed, listErr := exec.Command(binary, slices.Concat([]string{"__complete", "help"}, p.words[1:], []string{""})...).Output()
	if err := errors.Join(helpErr, listErr); err != nil {
		return fmt.Errorf("the help of %s: %w", p.name(), err)
	}
	if topic := topicLine.FindSubmatch(help); topic != nil && len(p.words) == 1 {
		listed = fmt.Appendf(listed, "%s\t%s\n", topic[1], topic[2])
	}
	for line := range strings.Lines(string(listed)) {
		word, summary, isCommand := strings.Cut(strings.TrimSpace(line), "\t")
		if !isCommand || word == "help" {
			continue
		}
		child := page{words: append(slices.Clone(p.words), word), summary: summary, seeAlso: []string{p.name()}}
		if err := writePages(binary, folder, child); err != nil {
			return err
		}
		p.seeAlso = append(p.seeAlso, child.name())
	}

	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	_, err := packer.Write([]byte(p.roff(string(help))))
	if err := errors.Join(err, packer.Close(), os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, p.name()+".1.gz"), packed.Bytes(), 0o644) //nolint:gosec // everyone reads a man page
}
