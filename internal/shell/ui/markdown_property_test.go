package ui

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// markedText returns text that is full of marks, in every order.
func markedText(random *rand.Rand) string {
	parts := []string{
		" ", " ", " ", " ", " ", " ", "  ", "\t", "\n", "\n", "\n\n", "\r\n", "\n- ", "\n+ ", "\n* ", "\n1. ", "\n> ", "\n# ", "\n    ", "\n  ",
		"\n```\n", "\n  ```diff\n", "\n~~~\n", "\n---\n", "\n|a|b|\n|-|-:|\n|", "|", "|", "\n|", "<br>",
		"**", " **", "** ", "*", " *", "_", "__", "~~", "~", "`", " `", "``", "[", " [", "]", "](", "](https://", "(", ")",
		"!", "<", ">", "#", "-", "=", ".", "/", "\"", "\\", "&amp;", "&#27;", "\x1b[31m", "\u009b", "\r", "長", "👨‍👩‍👧", "e\u0302\u0301", "2",
	}
	var text strings.Builder
	for range 60 {
		text.WriteString(parts[random.IntN(len(parts))])
		if random.IntN(2) == 0 {
			text.WriteString("word"[:1+random.IntN(4)])
		}
		if random.IntN(400) == 0 {
			text.WriteString(strings.Repeat(parts[random.IntN(len(parts))], 700))
		}
	}
	return "start " + text.String() + " end"
}

var (
	anyFenceLine = regexp.MustCompile("^([-+*>.)0-9 \t]*)```+[ \t]*([^`]*?)[ \t]*$")
	anyDivider   = regexp.MustCompile(`^[ \t]*\|[|: ]*-[-|: ]*$`)
)

// allowed returns a pattern for all that the screen may show of a line, in a window where nothing wraps.
func allowed(line string, colour bool) string {
	if fence := anyFenceLine.FindStringSubmatch(line); fence != nil {
		ruled := regexp.QuoteMeta(fence[1]) + "── ?" + regexp.QuoteMeta(fence[2]) + " ?─*"
		return "(?:" + ruled + "|" + withOptionalMarks(line, colour) + ")"
	}
	return withOptionalMarks(line, colour)
}

func withOptionalMarks(line string, colour bool) string {
	line = strings.TrimRight(line, " \t")
	var pattern strings.Builder
	for at := 0; at < len(line); {
		before, rest := line[:at], line[at:]
		next := string([]rune(rest[:min(len(rest), 4)])[:1])
		switch {
		case strings.HasPrefix(rest, "**") && (opensBold(before, rest[2:]) || closesBold(before, rest[2:])):
			next = "**"
			pattern.WriteString(`(?:\*\*)?`)
		case next == "`" && colour && strings.Count(line, "`") > 1, next == "[" && strings.Contains(rest, "](http"):
			pattern.WriteString(regexp.QuoteMeta(next) + "?")
		case strings.HasPrefix(rest, "](http"):
			pattern.WriteString(`[\] ]`)
		default:
			pattern.WriteString(regexp.QuoteMeta(next))
		}
		at += len(next)
	}
	return pattern.String() + `[ \t]*`
}

// touching holds what joins a pair of stars to a word, a number or a path.
const touching = "word2/\\"

func opensBold(before, after string) bool {
	free := strings.TrimRight(before, touching) == before && !strings.HasPrefix(after, "*")
	return free && strings.TrimLeft(after, " \t/") == after && strings.Contains(after, "**")
}

func closesBold(before, after string) bool {
	free := strings.TrimLeft(after, touching+"*") == after
	return free && strings.TrimRight(before, " \t/") == before && strings.Contains(before, "**")
}

// ink returns text without what only lays it out.
func ink(text string) string {
	return strings.NewReplacer(" ", "", "\t", "", "\n", "", "─", "").Replace(text)
}

// withStyles writes each character of output after the style in which it is shown.
func withStyles(output string) string {
	var styled strings.Builder
	codes := styling.FindAllStringSubmatch(output, -1)
	for i, text := range styling.Split(output, -1) {
		for _, r := range text {
			if i > 0 && codes[i-1][1] != "0" {
				styled.WriteString("<" + codes[i-1][1] + ">")
			}
			styled.WriteRune(r)
		}
	}
	return styled.String()
}

// Every character that Clark wrote is shown, in order, but for a short list of marks.
// That holds at any width, in any pieces, and with or without colour.
func TestTheScreenKeepsEveryCharacter(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := markedText(random)
		narrow, wide := window(2+random.IntN(80)), window(unlimited)
		narrow.colour = seed%2 == 0
		wide.colour = narrow.colour

		var out strings.Builder
		stream(narrow, &out, text, func() int { return 1 + random.IntN(8) })
		shown := onScreen(t, out.String())
		if atOnce := rendered(t, narrow, text, len(text)); withStyles(shown) != withStyles(atOnce) {
			t.Fatalf("seed %d: %q\nin pieces %q\nat once   %q", seed, text, shown, atOnce)
		}
		shown = styling.ReplaceAllString(shown, "")
		if shown != EscapeControls(shown) || strings.Count(shown, `\u001b[31m`) < strings.Count(text, "\x1b[31m") {
			t.Fatalf("seed %d: %q was shown with a control character: %q", seed, text, shown)
		}

		unwrapped := ansi.Strip(rendered(t, wide, text, len(text)))
		lines := strings.Split(EscapeControls(text), "\n")
		if !slices.ContainsFunc(lines, anyDivider.MatchString) {
			checkLines(t, seed, lines, unwrapped, narrow.colour)
			if ink(shown) != ink(unwrapped) {
				t.Fatalf("seed %d: wrapping changed %q\nto %q", seed, unwrapped, shown)
			}
			continue
		}
		checkInk(t, seed, lines, shown)
	}
}

// checkLines compares each line, with its spaces, with what the screen shows of it.
func checkLines(t *testing.T, seed uint64, lines []string, screen string, colour bool) {
	rows := strings.Split(strings.TrimSuffix(screen, "\n"), "\n")
	if len(rows) != len(lines) {
		t.Fatalf("seed %d: %q\nwas shown as %q", seed, lines, rows)
	}
	for i, line := range lines {
		if rows[i] != line && !regexp.MustCompile("^"+allowed(line, colour)+"$").MatchString(rows[i]) {
			t.Fatalf("seed %d: %q\nwas shown as %q", seed, line, rows[i])
		}
	}
}

// checkInk counts the characters of text that may hold a table, whose cells stand side by side.
func checkInk(t *testing.T, seed uint64, lines []string, screen string) {
	wanted := map[rune]int{}
	for _, line := range lines {
		if anyDivider.MatchString(line) {
			continue
		}
		for _, r := range ink(strings.NewReplacer("|", "", "**", "", "`", "", "[", "", "]", "").Replace(line)) {
			wanted[r]++
		}
	}
	for r, count := range wanted {
		if strings.Count(screen, string(r)) < count {
			t.Fatalf("seed %d: %q\nlost a %q in %q", seed, lines, r, screen)
		}
	}
}

// Each word of a table is shown whole, and those of a column stay in order.
func TestATableKeepsEveryCell(t *testing.T) {
	forms := []struct{ typed, shown string }{
		{"%s", "%s"}, {"**%s**", "%s"}, {"__%s__", "__%s__"}, {`%s\|x`, `%s\|x`}, {"`%s|x`", "%s|x"},
		{"2*%s*4", "2*%s*4"}, {`C:\%s\.ssh`, `C:\%s\.ssh`}, {"%s&amp;<br>", "%s&amp;<br>"},
	}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		columns := make([][]string, 1+random.IntN(5))
		var text strings.Builder
		for row := range 1 + random.IntN(2*rowsAtOnce) {
			for column := range columns {
				text.WriteString("|")
				for n := range random.IntN(4) {
					form, word := forms[random.IntN(len(forms))], fmt.Sprintf("r%dc%dn%d", row, column, n)
					fmt.Fprintf(&text, " "+form.typed+" ", word)
					columns[column] = append(columns[column], fmt.Sprintf(form.shown, word))
				}
			}
			text.WriteString("|\n")
			if row == 0 {
				text.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
			}
		}
		screen := ansi.Strip(rendered(t, colourWindow(10+random.IntN(120)), text.String(), 1+random.IntN(40)))
		for _, words := range columns {
			rest := screen
			for _, word := range words {
				_, after, found := strings.Cut(rest, word)
				if !found {
					t.Fatalf("seed %d: %s is not in its place in\n%s", seed, word, screen)
				}
				rest = after
			}
		}
	}
}
