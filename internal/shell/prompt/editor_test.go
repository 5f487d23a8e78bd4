package prompt

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	keyUp, keyDown, keyRight, keyLeft = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
	keyHome, keyEnd, keyDelete        = "\x1b[1~", "\x1bOF", "\x1b[3~"
	backspace, enter                  = "\x7f", "\r"
	ctrlC, ctrlR, ctrlU, ctrlW, ctrlY = "\x03", "\x12", "\x15", "\x17", "\x19"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func completeHello(typed string) (string, []string, bool) { return "/hello ", nil, typed == "/h" }

// edit gives an editor each of reads as one read from its terminal. It returns the lines, and all that was drawn.
func edit(t *testing.T, earlier, reads []string) (lines []string, drawn string) {
	out, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	var in []io.Reader
	for _, read := range reads {
		in = append(in, strings.NewReader(read))
	}
	e := &Editor{keys: make(chan key), view: view{out: out}, draft: newDraft(completeHello)}
	go readKeys(io.MultiReader(in...), e.keys)
	for _, text := range earlier {
		e.Remember(text)
	}
	for {
		line, err := e.ReadLine(t.Context(), plainLabel, nil)
		if errors.Is(err, io.EOF) {
			screen, _ := os.ReadFile(out.Name())
			return lines, string(screen)
		}
		lines = append(lines, line.Text)
	}
}

func TestWhatKeysEnter(t *testing.T) {
	long, wide := strings.Repeat("a\tline ~\n", 500), strings.Repeat("word ", 20)+"end"
	for name, test := range map[string]struct{ reads, want []string }{
		"editing":         {[]string{"chào 世界😀", keyLeft, keyLeft, backspace, "\x1b[15~", keyHome, "xin ", keyEnd, " vie\u0323\u0302t", enter}, []string{"xin chào 界😀 vie\u0323\u0302t"}},
		"joined emoji":    {[]string{"👨\u200d👩\u200d👧می\u200cخواهم", enter}, []string{"👨\u200d👩\u200d👧می\u200cخواهم"}},
		"new lines":       {[]string{"a", "\n", "b", "\x1b\r", "c", "\x0f", "d", "\x1b[13;2u", "e", "\x1b[27;2;13~", "f", enter}, []string{"a\nb\nc\nd\ne\nf"}},
		"modified keys":   {[]string{"\x1b[27;2;65~", "b", "\x1b[1089::99;5u", keyUp, "\x1b[57414u"}, []string{"Ab"}},
		"split reads":     {[]string{"\xe1\xba", "\xbfb", "\x1b[", "D", "a\r\n"}, []string{"ếab"}},
		"cut and put":     {[]string{"one two", ctrlW, keyHome, ctrlY, " ", enter, "gone", ctrlU, "a\tb", enter}, []string{"two one ", "a\tb"}},
		"up in a draft":   {[]string{"old\r", "a", "\n", "b", keyUp, "!", keyDown, "?", enter}, []string{"old", "a!\nb?"}},
		"up in a wrap":    {[]string{"old\r", wide, keyUp, keyHome, "!", enter}, []string{"old", "!" + wide}},
		"history":         {[]string{"a\r", "b\r", "b\r", keyUp, keyUp, keyUp, "!\r", "new", keyUp, keyDown, keyDown, enter}, []string{"a", "b", "b", "a!", "new"}},
		"draft left":      {[]string{"a\r", "draft", keyUp, enter, keyUp, keyUp, enter}, []string{"a", "a", "draft"}},
		"cleared draft":   {[]string{"oops", ctrlC, "b\r", keyUp, keyUp, enter}, []string{"b", "oops"}},
		"search":          {[]string{"Cat 1\r", "dog\r", "cat 2\r", ctrlR, "catx", backspace, ctrlR, enter, "!\r"}, []string{"Cat 1", "dog", "cat 2", "Cat 1!"}},
		"search given up": {[]string{"cat\r", "mine", ctrlR, "c", ctrlC, enter}, []string{"cat", "mine"}},
		"completion":      {[]string{"/h\t", "x\r"}, []string{"/hello x"}},
		"marked paste":    {[]string{pasted("a\r\n\tb\r"), "c\r"}, []string{"a\n\tb\nc"}},
		"unmarked paste":  {[]string{"a\r\tb\r", strings.Repeat("a line\r", 20), "end\r"}, []string{"a\n\tb", strings.Repeat("a line\n", 20) + "end"}},
		"long paste":      {[]string{pasted(long), "\x14", keyLeft, "<", keyRight, ">\r", keyUp, enter}, []string{"<" + long + ">", "<" + long + ">"}},
		"paste deleted":   {[]string{"a", pasted(long), backspace, pasted(long), keyLeft, keyDelete, " ", pasted(long), ctrlW, enter}, []string{"a "}},
		"paste opened":    {[]string{pasted(strings.Repeat("\tx\n", 20) + "yz"), "\t", backspace, enter}, []string{strings.Repeat("\tx\n", 20) + "y"}},
		"odd paste":       {[]string{pasted("\x1b[31m\ufffd\ufdd0\xff"), enter}, []string{"\x1b[31m\ufffd\ufdd0\xff"}},
		"Ctrl-D":          {[]string{"ab", keyLeft, "\x04", enter, "\x04", "never\r"}, []string{"a"}},
	} {
		if got, _ := edit(t, nil, test.reads); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %.200q, want %.200q", name, got, test.want)
		}
	}
}

func TestStoppingAReplyHoldsWhatWasTypedAhead(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	var in []io.Reader
	for _, read := range []string{"one", enter, "two", enter, ctrlC, "!", enter} {
		in = append(in, strings.NewReader(read))
	}
	e := &Editor{keys: make(chan key), view: view{out: out}, draft: newDraft(completeHello)}
	go readKeys(io.MultiReader(in...), e.keys)
	e.While(t.Context(), func(ctx context.Context) { <-ctx.Done() })
	if line, err := e.ReadLine(t.Context(), plainLabel, nil); line.Text != "one\ntwo!" {
		t.Errorf("got %q, %v", line.Text, err)
	}
}

func TestALongPasteIsShownAsALabel(t *testing.T) {
	_, drawn := edit(t, nil, []string{"see ", pasted(strings.Repeat("secret\r", 11)), enter})
	if strings.Contains(drawn, "secret") || !strings.Contains(drawn, "> see [text 1: 11 lines]\r\n") {
		t.Errorf("drew %q", drawn)
	}
}

func TestControlSequencesAreNeverDrawn(t *testing.T) {
	const title = "\x1b]0;owned\a\u009b2J\u202e"
	lines, drawn := edit(t, []string{"earlier " + title}, []string{keyUp, enter, pasted(title), "\t", ctrlC, ctrlR, pasted(title), ctrlC})
	if want := `earlier \u001b]0;owned\u0007\u009b2J\u202e`; !slices.Equal(lines, []string{want}) {
		t.Errorf("got %q, want %q", lines, want)
	}
	if strings.Contains(drawn, "\x1b]") || strings.ContainsAny(drawn, "\a\u009b\u202e") {
		t.Errorf("drew %q", drawn)
	}
}

func TestAnyDraftFitsAnyWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	reads := []string{
		"word ", "ế", "世界", "e\u0302", "👨\u200d👩\u200d👧", "[", "]", " ", "\t", "\n", ctrlU, ctrlW, ctrlY, "\x0b", "\x14", "\x1bb", "\x1bd", backspace, keyDelete,
		keyUp, keyDown, keyLeft, keyRight, keyHome, keyEnd, "\x1b[5~", pasted(strings.Repeat("x\n", 12)), pasted(strings.Repeat("y", 50)),
	}
	for range 30 {
		var typed strings.Builder
		for range 30 {
			typed.WriteString(reads[random.IntN(len(reads))] + "\x1b[15~") // F5 keeps them from passing for one paste
		}
		keys := make(chan key)
		go readKeys(strings.NewReader(typed.String()), keys)
		d := newDraft(completeHello)
		for next := range keys {
			d.press(next)
			if next.Keystroke() == "f5" {
				continue
			}
			width, height := 4+random.IntN(40), 1+random.IntN(6)
			rows := d.rows(width, height)
			bad := func(row string) bool {
				return ansi.StringWidth(row) > width || strings.ContainsFunc(row, unicode.IsControl)
			}
			if at := d.area.Cursor(); len(rows) > height || at.Y < 0 || at.Y >= len(rows) || at.X > width || slices.ContainsFunc(rows, bad) {
				t.Fatalf("%q in %dx%d: %q with the cursor at %v", d.area.Value(), width, height, rows, at.Position)
			}
		}
	}
}

func TestErasingFollowsAWindowThatNarrowed(t *testing.T) {
	// With no terminal the window counts as 80 columns: the rows above are now 1, 1 and 2, and the cursor's is 2.
	v := view{above: []int{0, 80, 81}, column: 100}
	if got := v.erasure(); !strings.HasPrefix(got, "\x1b[5A") {
		t.Errorf("got %q", got)
	}
}

// BenchmarkKey times a key and its redraw, in drafts of up to the largest paste that Tab opens.
func BenchmarkKey(b *testing.B) {
	for _, length := range []int{100, 1000, maxOpenLength} {
		b.Run(strconv.Itoa(length), func(b *testing.B) {
			d := newDraft(completeHello)
			d.area.SetValue(strings.Repeat("Sao lưu dữ liệu của những máy chủ cũ vào tối nay.\n", length/50))
			for b.Loop() {
				d.press(key{KeyPressMsg: tea.KeyPressMsg{Code: tea.KeyBackspace}})
				d.area.InsertString("x")
				d.rows(80, 23)
			}
		})
	}
}
