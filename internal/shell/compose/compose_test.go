package compose

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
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

func piped(t testing.TB, content string) Source {
	t.Helper()
	source, err := Piped([]byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{
		"hà\r\nb\n", "\xef\xbb\xbfhà\r\nb\n", "\xff\xfeh\x00\xe0\x00\r\x00\n\x00b\x00\n\x00", "\xfe\xff\x00h\x00\xe0\x00\r\x00\n\x00b\x00\n",
		"\x1b[1;31mhà\x1b(B\x1b[m\x1b[K\r\n\x1b]8;;file:///b\x1b\\b\x1b]8;;\a\n",
	} {
		if got := read(t, "a", saved); got.Text != "hà\r\nb\n" || got.Note != "" {
			t.Errorf("%q was read as %+v", saved, got)
		}
	}
}

func TestACharacterCutAtEitherEndIsLeftOutWithANote(t *testing.T) {
	const before, middle, after = "ế😀à b", " ở giữa ", "c ạ😀"
	for start := range len(before) {
		for end := range len(after) + 1 {
			cut := before[start:] + middle + after[:end]
			if got := read(t, "a", cut); got.Text != strings.ToValidUTF8(cut, "") || (got.Note == "") != utf8.ValidString(cut) {
				t.Errorf("%q was read as %+v", cut, got)
			}
			if _, err := Decode("a", []byte(cut)); (err == nil) != utf8.ValidString(cut) {
				t.Errorf("%q as exact text: %v", cut, err)
			}
		}
	}
}

func TestAnyOtherBadByteIsRefused(t *testing.T) {
	log := strings.Repeat("a line\n", 300)
	for damaged, line := range map[string]int{"Xin chào \xe1\xba\nthế giới": 1, log + "M\xfcller\n" + log: 301, "\xa3500\n": 1, "un\ncaf\xe9": 2} {
		if _, err := SourceOf("a", []byte(damaged)); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("(line %d)", line)) {
			t.Errorf("%.40q: %v", damaged, err)
		}
	}
}

func TestOnlyARealPictureOrPDFIsTakenForOne(t *testing.T) {
	for content, want := range map[string]string{
		"GIF89a is a format": "", "RIFF or WAVE files": "", "%PDF-1.4 starts it": "",
		"GIF89a\x01\x00\x01\x00": "image/gif", "RIFF\x24\x00\x00\x00WAVE": wav, "%PDF-1.4\n%%EOF\n": pdf,
	} {
		if got := read(t, "a", content).Type; got != want {
			t.Errorf("%q has the type %q", content, got)
		}
	}
}

func TestAnotherEncodingIsRefusedAndNotGuessed(t *testing.T) {
	for _, test := range []struct {
		encoding encoding.Encoding
		text     string
	}{
		{charmap.Windows1252, "un café\n"}, {charmap.Windows1252, strings.Repeat("It’s a long and plain line of English words. ", 500)},
		{charmap.Windows1251, "Привет, мир\n"}, {charmap.Windows1258, "Xin chào, cám ơn\n"},
		{simplifiedchinese.GBK, "今天的天气很好，我们去公园散步吧。\n"}, {japanese.ShiftJIS, "今日は良い天気ですね。\n"},
	} {
		saved, err := test.encoding.NewEncoder().String("first\n" + test.text)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := SourceOf("a", []byte(saved)); err == nil || !strings.Contains(err.Error(), "not UTF-8 text (line 2)") || strings.Contains(err.Error(), "iconv") {
			t.Errorf("%v: %v", test.encoding, err)
		}
	}
}

func TestADiffKeepsItsLineEndsAndSpace(t *testing.T) {
	for _, diff := range []string{"@@\n-a\n+a\r\n", "@@\n-a\r\n+a\n", "@@\n-a\n+a \n", " M one\n M two\n", strings.Repeat("-a\n+a\r\n", 4000)} {
		for _, source := range []Source{piped(t, diff), read(t, "a.diff", diff)} {
			message, err := New("", []Source{source})
			arrived := strings.TrimSpace(message.Text) + "\n" // as the node trims it
			for _, part := range message.Attachments {
				arrived += string(part.Data)
			}
			if err != nil || !strings.Contains(arrived, diff) {
				t.Errorf("%.20q arrived as %.80q, %v", diff, arrived, err)
			}
		}
	}
	if message, _ := New("", []Source{piped(t, "two\r\nlines\r\n")}); message.Text != "two\r\nlines" {
		t.Errorf("a message from Windows is %q", message.Text)
	}
}

func TestTextUpToTheLimitIsSentWhateverItsLines(t *testing.T) {
	for _, length := range []int{80, 11_000, 17_000, 32_768, 40_000} {
		for _, size := range []int{150 << 10, 256 << 10} {
			text := strings.Repeat(strings.Repeat("x", length-1)+"\n", size/length+1)[:size]
			message, err := New("why", []Source{piped(t, text)})
			var arrived []byte
			for _, part := range message.Attachments {
				arrived = append(arrived, part.Data...)
			}
			if err != nil || string(arrived) != text || len(message.Attachments) > 8 {
				t.Errorf("%d bytes in lines of %d: %d parts, %v", size, length, len(message.Attachments), err)
			}
		}
	}
}

func TestShortTextGoesInTheMessage(t *testing.T) {
	message, err := New(" review ", []Source{piped(t, "  piped\n"), read(t, "a.md", "```go\nx\n```\n")})
	if want := "review\n\n  piped\n\na.md:\n````\n```go\nx\n```\n````"; err != nil || message.Text != want || message.Attachments != nil || message.Title != "review" {
		t.Errorf("got %+v, %v", message, err)
	}
}

func TestNamesAreOnesThatTheNodeTakes(t *testing.T) {
	message, err := New("", []Source{read(t, `c:a\b.png`, png), read(t, "c_a_b.png", png), read(t, strings.Repeat("n", 255), strings.Repeat("\f\nx", 20_000))})
	if err != nil {
		t.Fatal(err)
	}
	if files := message.Attachments; files[0].Name != "file 1, c a b.png" || files[1].Name != "file 2, c_a_b.png" || len(files[2].Name) > 200 || !bytes.HasPrefix(files[2].Data, []byte("␌\n")) {
		t.Errorf("got %.220q", files)
	}
}

func TestNoPartStartsLikeAPicture(t *testing.T) {
	for _, length := range []int{10, maxPart - 1, maxPart, maxPart + 1} {
		text := "\n" + strings.Repeat("GIF"+strings.Repeat("x", length-4)+"\n", 3*maxPart/length)
		parts := split(text, false)
		for _, part := range parts {
			if strings.HasPrefix(part, "GIF") || part == "" || len(part) > maxPart {
				t.Errorf("lines of %d: a part of %d bytes starts %.10q", length, len(part), part)
			}
		}
		if strings.Join(parts, "") != text {
			t.Errorf("lines of %d were changed", length)
		}
	}
}

func TestOnlyALineLongerThanAPartIsCut(t *testing.T) {
	long, fits := strings.Repeat("ế", 12_000)+"\n", strings.Repeat("x", 32_767)+"\n"
	parts := split("a\n"+fits+"b\n"+long, false)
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
			if total := len(strings.Join(texts, "")); total < 7*32_768 || !strings.Contains(err.Error(), "KiB") {
				t.Fatalf("%d bytes: %v", total, err)
			}
			continue
		}
		sent++
		arrived := message.Text
		for _, part := range message.Attachments {
			arrived += string(part.Data)
			number, _, _ := strings.Cut(part.Name, ",")
			if len(part.Data) > 32_768 || strings.Count(message.Text, " "+number) != 1 {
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
				source, _ := Piped([]byte(log))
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
	if err != nil || len(message.Attachments) > 8 || message.Attachments[0].Name != "file 1, shot.png" {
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
			t.Errorf("%d bytes gave %.80q, %v", len(test.text), notes, err)
		}
	}
}
