package compose

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00"

func read(t testing.TB, name, content string) Source {
	t.Helper()
	source, err := SourceOf(name, []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{
		"hà\nb\n", "\xef\xbb\xbfhà\r\nb\r\n", "hà\rb\r", "\xff\xfeh\x00\xe0\x00\r\x00\n\x00b\x00\n\x00",
		"\x1b[1;31mhà\x1b(B\x1b[m\x1b[K\n\x1b]8;;file:///b\x1b\\b\x1b]8;;\a\n",
	} {
		if got := read(t, "a", saved).Text; got != "hà\nb\n" {
			t.Errorf("%q was read as %q", saved, got)
		}
	}
}

func TestWhatCannotBeSentIsNamed(t *testing.T) {
	folder := t.TempDir()
	for name, test := range map[string]struct{ content, want string }{
		"latin.txt": {"fine\nh\xe0\n", "latin.txt is not UTF-8 text (line 2)"},
		"a.zip":     {"PK\x03\x04\x00\x00", "a.zip is not UTF-8 text, a PDF, or"},
		"empty.txt": {"\n", "empty.txt is empty"},
		"big.png":   {png + strings.Repeat("x", 25<<20), "big.png is 25.1 MiB, and the node takes 25 MiB"},
	} {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := ReadFile(folder); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Error(err)
	}
}

func TestAPathAsPeopleTypeIt(t *testing.T) {
	home := t.TempDir()
	typed := map[string]string{`"a b"`: "a b", `'a b'`: "a b", "a b": "a b", "~/a": filepath.Join(home, "a"), "~a": "~a", `"`: `"`}
	if filepath.Separator == '/' {
		typed[`a\ \(1\)`] = "a (1)"
	}
	for path, want := range typed {
		if got := TypedPath(path, home); got != want {
			t.Errorf("%s was read as %s", path, got)
		}
	}
}

func TestShortTextGoesInTheMessage(t *testing.T) {
	message, err := New(" review ", []Source{read(t, Stdin, "  piped\n"), read(t, "a.md", "```go\nx\n```\n")})
	if want := "review\n\n  piped\n\na.md:\n````\n```go\nx\n```\n````"; err != nil || message.Text != want || message.Attachments != nil || message.Title != "review" {
		t.Errorf("got %+v, %v", message, err)
	}
}

func TestNamesAreOnesThatTheNodeTakes(t *testing.T) {
	message, err := New("", []Source{read(t, `c:a\b.png`, png), read(t, "c_a_b.png", png), read(t, strings.Repeat("n", 255), strings.Repeat("\f\nx", 20_000))})
	if err != nil {
		t.Fatal(err)
	}
	if files := message.Attachments; files[0].Name != "c_a_b.png" || files[1].Name != "2-c_a_b.png" || len(files[2].Name) > 200 || !bytes.HasPrefix(files[2].Data, []byte("␌\n")) {
		t.Errorf("got %.220q", files)
	}
}

func TestOnlyALineLongerThanAPartIsCut(t *testing.T) {
	long, fits := strings.Repeat("ế", 12_000)+"\n", strings.Repeat("x", 32_767)+"\n"
	parts := split("a\n" + fits + "b\n" + long)
	if len(parts) != 4 || parts[0] != "a\n" || parts[1] != fits || parts[2]+parts[3] != "b\n"+long || !utf8.ValidString(parts[2]) {
		t.Errorf("got %.20q", parts)
	}
}

// Whatever the sizes, the message is refused with them, or every text arrives whole and within the limits.
func TestNothingIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func(label string) string {
		var lines strings.Builder
		for n := range []int{1, 100, 700, 1100, 4000, 9000}[random.IntN(6)] {
			fmt.Fprintf(&lines, "%s %d 😀 %s.\n", label, n, strings.Repeat("ế", random.IntN(12)))
		}
		return strings.TrimSpace(lines.String())
	}
	sent := 0
	for range 150 {
		texts := []string{text("words")}
		var sources []Source
		for n := range random.IntN(4) {
			texts = append(texts, text(fmt.Sprint("file", n)))
			sources = append(sources, read(t, "same.txt", texts[n+1]))
		}
		message, err := New(texts[0], sources)
		if err != nil {
			if total := len(strings.Join(texts, "")); total < 4*32_768 || !strings.Contains(err.Error(), "KiB") {
				t.Fatalf("%d bytes: %v", total, err)
			}
			continue
		}
		sent++
		arrived := message.Text
		for _, part := range message.Attachments {
			if arrived += string(part.Data); len(part.Data) > 32_768 || strings.Count(message.Text, " "+part.Name) != 1 {
				t.Fatalf("%s has %d bytes, and the message says %.300q", part.Name, len(part.Data), message.Text)
			}
		}
		if units := len(utf16.Encode([]rune(message.Text))); units > 20_000 || len(message.Attachments) > 8 {
			t.Fatalf("%d units and %d attachments", units, len(message.Attachments))
		}
		for _, text := range texts {
			if strings.Count(arrived, text) != 1 {
				t.Fatalf("%.20q did not arrive once", text)
			}
		}
	}
	if sent < 30 {
		t.Errorf("only %d messages were sent", sent)
	}
}

func BenchmarkCompose(b *testing.B) {
	for _, size := range []int{1 << 10, 250 << 10, 24 << 20} {
		log := strings.Repeat("\x1b[32m+ one line of a coloured diff, with some words\x1b[m\n", size/55)
		b.Run(Size(size), func(b *testing.B) {
			for b.Loop() {
				source, _ := SourceOf(Stdin, []byte(log))
				_, _ = New("review", []Source{source})
			}
		})
	}
}

func TestManySmallTextsShareAttachments(t *testing.T) {
	sources := []Source{read(t, "shot.png", png)}
	for n := range 30 {
		sources = append(sources, read(t, fmt.Sprint(n, ".go"), strings.Repeat(fmt.Sprintln("line of", n), 600)))
	}
	message, err := New("review", sources)
	if err != nil || len(message.Attachments) > 8 || message.Attachments[0].Name != "shot.png" {
		t.Fatalf("%d attachments, %v", len(message.Attachments), err)
	}
	arrived := ""
	for _, part := range message.Attachments[1:] {
		arrived += string(part.Data)
	}
	for _, source := range sources[1:] {
		if !strings.Contains(arrived, source.Name+":\n```\n"+source.Text+"```") {
			t.Errorf("%s did not arrive under its name", source.Name)
		}
	}
}

func TestAPDFGoesAsTextIfTheNodeWouldCutIt(t *testing.T) {
	for _, test := range []struct {
		text     string
		err      error
		asText   bool
		wantNote string
	}{
		{strings.Repeat("x", 32_768), nil, false, ""},
		{strings.Repeat("x", 32_769), nil, true, "its text was sent"},
		{"\n", nil, false, "has no text"},
		{"", os.ErrNotExist, false, "at most the first 32,768"},
	} {
		source := pdfSource("a.pdf", []byte("%PDF-"), func([]byte) (string, error) { return test.text, test.err })
		message, err := New("read", []Source{source})
		notes := strings.Join(message.Notes, "")
		if err != nil || (message.Attachments[0].Type == "text/plain") != test.asText || !strings.Contains(notes, test.wantNote) || (notes == "") != (test.wantNote == "") {
			t.Errorf("%d bytes gave %.80q, %v", len(test.text), message, err)
		}
	}
}
