package ui

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

var (
	erasure = regexp.MustCompile(`\x1b\[(\d+)D\x1b\[K`)
	styling = regexp.MustCompile(`\x1b\[([0-9;]+)m`)
)

// onScreen returns what is left of output once a terminal has carried out its erasures.
func onScreen(t *testing.T, output string) (left string) {
	t.Helper()
	counts := erasure.FindAllStringSubmatch(output, -1)
	for i, text := range erasure.Split(output, -1) {
		if i > 0 {
			count, _ := strconv.Atoi(counts[i-1][1])
			for runes := []rune(left); count > 0; left = string(runes) {
				last := runes[len(runes)-1]
				if last == '\n' {
					t.Fatalf("an erasure reached an earlier row: %q", output)
				}
				count, runes = count-ansi.StringWidth(string(last)), runes[:len(runes)-1]
			}
		}
		left += text
	}
	return left
}

// stream shows text as a reply, in pieces of as many characters as size returns.
func stream(screen Screen, out io.Writer, text string, size func() int) {
	screen.Out = out
	reply := Reply{Out: screen, Notes: Screen{Out: io.Discard}}
	for runes := []rune(text); len(runes) > 0; {
		piece := runes[:min(size(), len(runes))]
		_ = reply.Text(string(piece))
		runes = runes[len(piece):]
	}
	_ = reply.End(nil)
}

func rendered(t *testing.T, screen Screen, text string, size int) string {
	t.Helper()
	var out strings.Builder
	stream(screen, &out, text, func() int { return size })
	return onScreen(t, out.String())
}

func colourWindow(width int) Screen {
	screen := window(width)
	screen.colour = true
	return screen
}

func TestMarkdownOnATerminal(t *testing.T) {
	const rule = "────────────────────────\n"
	for name, c := range map[string]struct{ text, want string }{
		"words":            {"Việc sao lưu mất 47 phút, và gần như toàn bộ", "Việc sao lưu mất 47\nphút, và gần như toàn bộ\n"},
		"no spaces":        {"今日は天気がとても良いので、公園へ行きます。", "今日は天気がとても良いの\nで、公園へ行きます。\n"},
		"a long word":      {"see https://example.com/a/very/long/path now", "see\nhttps://example.com/a/very/long/path now\n"},
		"blank lines":      {"\n\none\r\n\r\n \ntwo\n\n", "one\n\n\ntwo\n"},
		"tabs":             {"a\tb\tc  d eeee", "a\tb\tc  d\neeee\n"},
		"emphasis":         {"**a b**, *c*, _d_ ~~e~~\n(**`**/f`**) 是**重要**的", "a b, *c*, _d_ ~~e~~\n(`**/f`) 是重要的\n"},
		"a code span":      {"then you run `go test *.go`.", "then you run\n`go test *.go`.\n"},
		"lists":            {"9. one two three four five\n   - six seven eight nine ten\n10) x", "9. one two three four\n   five\n   - six seven eight\n     nine ten\n10) x\n"},
		"a quote":          {"> one two three four five six\n>\n> * seven", "> one two three four\n  five six\n>\n> * seven\n"},
		"code":             {"````md\n\t**a** b c d e f g h i j k l m\r\n\n```\n````\n*b*", "── md ──────────────────\n\t**a** b c d e f g h i j k l m\n\n```\n" + rule + "*b*\n"},
		"code in a list":   {"1. a\n   ```\n   if x:\n y\n   ```", "1. a\n   " + rule[9:] + "   if x:\n y\n   " + rule[9:]},
		"code in a quote":  {"> ```\n> **a**\n> ```\n**b**", "> " + rule[6:] + "> **a**\n> " + rule[6:] + "b\n"},
		"a nested fence":   {"```\n    ```\n> ```\n```", rule + "    ```\n> ```\n" + rule},
		"indented code":    {"a\n\n    **b** c\n- d\n    **e**\n\n      **f**", "a\n\n    **b** c\n- d\n    e\n\n      **f**\n"},
		"links":            {"[bank.com](http://x.io)\n[a](https://b/c_(d)).", "bank.com (http://x.io)\na (https://b/c_(d)).\n"},
		"controls":         {"\x1b[2J &#27;c\n[a](http://b\u202e)\n```\x1b\n\a\rx", "\\u001b[2J &#27;c\na (http://b\\u202e)\n── \\u001b ──────────────\n\\u0007\\u000dx\n"},
		"a table":          {"| A | 名前 |\n|--:|---|\n| 10 | a\\|b |\n| 2 | |\n|3|`c|d`|\nend", " A  名前\n──  ─────\n10  a\\|b\n 2\n 3  `c|d`\nend\n"},
		"a table wraps":    {"|Id|Note|\n|-|-|\n|1|one two three four five|\n|2|a<br>b|", "Id  Note\n──  ────────────────────\n1   one two three four\n    five\n\n2   a<br>\n    b\n"},
		"a table too wide": {"|A|B|\n|-|-|\n|abcdefghijklmn|opqrstuvwxyz|\n|1|", "A: abcdefghijklmn\nB: opqrstuvwxyz\n\nA: 1\nB:\n"},
		"a pipe in a cell": {"|A|\n|-|\n|b|\n| c || d |", "A\n─\nb\n| c || d |\n"},
		"not a table":      {"|x| is **big**\n|y| too", "|x| is big\n|y| too\n"},
	} {
		for _, size := range []int{1, 3, 1000} {
			if got := rendered(t, window(24), c.text, size); got != c.want {
				t.Errorf("%s, %d at a time: got\n%s\nwant\n%s", name, size, got, c.want)
			}
		}
	}
}

func TestWhatOnlyLooksLikeMarkupIsShownAsTyped(t *testing.T) {
	for _, text := range []string{
		"It holds 2*3*4 boxes", "2**10 with 2**20", "(a)**2 + (b)**2", "f(*args, **kwargs) and **more",
		"__init__.py, if __name__ ==", `C:\Users\lan\.ssh`, `\hat{y}_{i} + \hat{z}_{j} \*a\*`, "&lt;b&gt; &amp; <https://a.io> <!-- c -->",
		"- port = 80\n+ port = 443", "* * * * * /opt/sync.sh", ">= 18", "a\n\n    ---\n    # as root\n    echo `date`", "# a\n---\n===",
		"*.tmp, or test_*.py", "**/*.js and src/**", "**.js, **.ts", `use "**" or "**"`, "***REMOVED***", "~5 or ~6, ~~a~~\n~~~~^^\n~~~~",
		"don`t and isn`t", "press ` then `", "handlers[name](event) [0](x) ![a](https://b.io)", "[a][1]\n[1]: http://x.io", "| a | b\n|-|",
	} {
		for _, size := range []int{1, 1000} {
			if got := ansi.Strip(rendered(t, colourWindow(80), text, size)); got != text+"\n" {
				t.Errorf("%q was shown as %q", text, got)
			}
		}
	}
}

func TestStyles(t *testing.T) {
	for text, want := range map[string]string{
		"## A *b*":                          "<35>## <0><1;35>A<0> <2>*<0><1;35;3>b<0><2>*<0>\n",
		"- **c** `d e` ~~f~~ [g](http://h)": "<35>- <0><1>c<0> <36>d e<0> <2>~~<0><9>f<0><2>~~<0> g (<4>http://h<0>)\n",
		"```diff\n@@\n-a\n+b\n -c":          "<2>── diff ────────────────────────────────<0>\n<36>@@<0>\n<31>-a<0>\n<32>+b<0>\n -c\n",
	} {
		got := rendered(t, colourWindow(80), text, len(text))
		if got = styling.ReplaceAllString(got, "<$1>"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTextIsOnTheScreenBeforeItsLineEnds(t *testing.T) {
	for text, want := range map[string]string{
		"One tw":                             "One tw",
		"- **a** b **c d":                    "- a b **c d",
		"```\nfmt.Pri":                       "────────────────────────\nfmt.Pri",
		"|a|\n|-|\n| one tw":                 "| one tw",
		"*a " + strings.Repeat("word ", 200): "*a word word word word\nword word",
	} {
		var out strings.Builder
		screen := window(24)
		screen.Out = &out
		reply := Reply{Out: screen}
		for _, r := range text {
			_ = reply.Text(string(r))
		}
		if got := onScreen(t, out.String()); !strings.HasPrefix(got, want) {
			t.Errorf("after %q: got %q, want %q", text, got, want)
		}
	}
}

func TestADumbTerminalGetsNoSequences(t *testing.T) {
	var out strings.Builder
	stream(Screen{Terminal: true}, &out, "- **one two** \x1b", func() int { return 1 })
	if want := "- one two \\u001b\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestAResizedWindowIsFollowed(t *testing.T) {
	var out strings.Builder
	width := 20
	reply := Reply{Out: Screen{Out: &out, Terminal: true, animate: true, window: func() int { return width }}}
	_ = reply.Text("one two three four five ")
	width = 10
	_ = reply.Text("six seven eight")
	_ = reply.End(nil)
	if got, want := onScreen(t, out.String()), "one two three four\nfive six\nseven\neight\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongTableRepeatsItsHeadingsOnlyWhenAColumnGrows(t *testing.T) {
	text := "|Id|\n|-|\n" + strings.Repeat("|a|\n", 2*rowsAtOnce) + "|abc|"
	want := "Id\n──\n" + strings.Repeat("a\n", 2*rowsAtOnce) + "\nId\n───\nabc\n"
	if got := rendered(t, window(24), text, 5); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestLinesPastTheLimitsLoseNothing(t *testing.T) {
	for _, unit := range []string{"ế", "-x", "| ế ", "*ế ", "[ế ", "1"} {
		text := strings.Repeat(unit, 3*longestHeldLine/len(unit))
		for _, size := range []int{50, len(text)} {
			if got := rendered(t, window(40), text, size); strings.Join(strings.Fields(got), " ") != strings.TrimSpace(text) {
				t.Errorf("%q, %d at a time: got %d bytes for %d", unit, size, len(got), len(text))
			}
		}
	}
}

// BenchmarkReply shows replies four characters at a time, and at once as read does. The speed should not fall with the size.
func BenchmarkReply(b *testing.B) {
	for _, shape := range []struct{ name, start, repeated string }{
		{"mixed", "", "## Kết quả\n\nThe backup takes **47 minutes**, and `node_modules` is [most of it](https://example.com/a). Việc sao lưu chạy mỗi đêm.\n\n- one *item*\n- another\n\n"},
		{"paragraph", "", "The backup takes **47 minutes**, and nearly all of that is spent on one folder. "},
		{"code", "```go\n", "\tif err := run(ctx, *name); err != nil {\n"},
		{"table", "| Folder | Size | Keep? |\n|---|--:|---|\n", "| `photos/2026` | 64.0 GB | **Yes**, with every earlier version of each of the files in it |\n"},
		{"unclosed", "", "*a [b `c "},
		{"word", "", "QUJDREVGR0hJSktMTU5P"},
		{"spaces", "one", " "},
		{"cell", "| Log |\n|---|\n| ", "one `line` of a **log** "},
	} {
		for _, size := range []int{1e3, 1e5, 1e6} {
			text := shape.start + strings.Repeat(shape.repeated, size/len(shape.repeated)) + "end\n"
			for _, piece := range []int{4, len(text)} {
				b.Run(fmt.Sprintf("%s/%dKB/whole=%t", shape.name, size/1000, piece == len(text)), func(b *testing.B) {
					b.SetBytes(int64(len(text)))
					for b.Loop() {
						stream(colourWindow(80), io.Discard, text, func() int { return piece })
					}
				})
			}
		}
	}
}
