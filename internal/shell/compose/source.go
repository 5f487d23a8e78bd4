package compose

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"clarkcant/internal/shell/input"
	"clarkcant/internal/sys/decode"
)

// Stdin is the name of the source that was piped in.
const Stdin = "stdin"

// Source is something to send beside the words: text, or a file of a type that the node knows.
type Source struct {
	Name string
	// Text is set for text, and Type and Data for anything else.
	Text string
	Type string
	Data []byte
	// Note tells the user what Clark will not get of it.
	Note string
}

// binaryTypes maps what net/http detects to the node's name for it.
var binaryTypes = map[string]string{
	"image/png": "image/png", "image/jpeg": "image/jpeg", "image/webp": "image/webp", "image/gif": "image/gif",
	pdf: pdf, "audio/wave": wav,
}

const (
	pdf = "application/pdf"
	wav = "audio/wav"
	// maxRawText is more than a message could take, even without its colour codes and as UTF-8.
	maxRawText = 4 << 20
)

// ReadFiles reads files in order.
func ReadFiles(paths []string) (sources []Source, _ error) {
	for _, path := range paths {
		source, err := ReadFile(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// TypedPath reads a path that no shell has seen: it may start with ~, or be quoted or escaped, as by dropping a file on the window.
func TypedPath(typed, home string) string {
	if _, err := os.Lstat(typed); err == nil {
		return typed
	}
	if quote := typed[:1]; len(typed) > 2 && (quote == `"` || quote == "'") && strings.HasSuffix(typed, quote) {
		typed = typed[1 : len(typed)-1]
	} else if filepath.Separator == '/' {
		typed = regexp.MustCompile(`\\(.)`).ReplaceAllString(typed, "$1")
	}
	if len(typed) > 1 && typed[0] == '~' && os.IsPathSeparator(typed[1]) && home != "" {
		return filepath.Join(home, typed[2:])
	}
	return typed
}

// ReadFile reads a file that the user named.
func ReadFile(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, unreadable(path, err)
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return Source{}, unreadable(path, err)
	case info.IsDir():
		return Source{}, input.Mistakef("%s is a folder\nName the files in it, one by one", path)
	case info.Size() > maxFile:
		return Source{}, tooLarge(path, Size(int(info.Size())))
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return Source{}, unreadable(path, err)
	}
	source, err := SourceOf(filepath.Base(path), data)
	if err == nil && source.Empty() {
		err = input.Mistakef("%s is empty\nLeave it out, or check that it was saved", path)
	}
	return source, err
}

// SourceOf returns the source that holds data. Its bytes decide its type, as they do on the node.
func SourceOf(name string, data []byte) (Source, error) {
	if len(data) > maxFile {
		return Source{}, tooLarge(name, "over "+Size(maxFile))
	}
	switch kind := binaryTypes[http.DetectContentType(data)]; kind {
	case "":
	case pdf:
		return pdfSource(name, data, pdfToText), nil
	case wav:
		return Source{Name: name, Type: kind, Data: data, Note: fmt.Sprintf("of %s, Clark gets only the name and the size", name)}, nil
	default:
		return Source{Name: name, Type: kind, Data: data}, nil
	}
	if len(data) > maxRawText {
		return Source{}, tooLarge(name, Size(len(data)))
	}
	text, err := Decode(name, data)
	if errors.Is(err, errBinary) {
		err = input.Mistakef("%s is not UTF-8 text, a PDF, or a PNG, JPEG, WebP or GIF image\nSave it as one of those", name)
	}
	return Source{Name: name, Text: withoutEscapes(text)}, err
}

// Empty reports whether the source holds nothing but space.
func (s Source) Empty() bool { return s.Type == "" && strings.TrimSpace(s.Text) == "" }

// section writes a text source as it stands among others.
func (s Source) section() string {
	if s.Name == Stdin {
		return strings.TrimRight(s.Text, "\n")
	}
	return s.Name + ":\n" + fenced(s.Text)
}

var errBinary = errors.New("is not UTF-8 text")

// Decode turns UTF-8, or UTF-16 with a byte-order mark, into text with LF line ends.
func Decode(name string, data []byte) (string, error) {
	data, err := io.ReadAll(decode.Text(bytes.NewReader(data)))
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", input.Mistakef("%s %w\nSave it as UTF-8", name, errBinary)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) {
			return "", input.Mistakef("%s is not UTF-8 text (line %d)\nSave it as UTF-8, or pipe it through: iconv -f windows-1252 -t utf-8", name, number)
		}
	}
	return text, nil
}

func unreadable(name string, err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return input.Mistakef("cannot read %s: %w\nCheck its name and its permissions", name, err)
}

func tooLarge(name, size string) error {
	return input.Mistakef("%s is %s, and the node takes %s of an image or a PDF, and %s of text\nSend a smaller copy, or a part of it (head, tail or grep can cut text down)", name, size, Size(maxFile), Size(maxAttachments*maxPart))
}

// Size writes a number of bytes for people. It rounds up, so that a size over a limit does not read as the limit.
func Size(bytes int) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d bytes", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%d KiB", (bytes-1)>>10+1)
	}
	tenths := (int64(bytes)*10-1)>>20 + 1
	return fmt.Sprintf("%g MiB", float64(tenths)/10)
}
