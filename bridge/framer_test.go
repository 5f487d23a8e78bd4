package bridge

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"clarkcant/internal/wire/rawjson"
	"clarkcant/internal/wire/rpc"
)

func ping(id int) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id) }

// summarise writes each frame as its id, "[n]" for a batch, or "!id@line" if it is bad.
func summarise(in io.Reader) string {
	var found []string
	for frames := newFramer(in, new(atomic.Bool)); ; {
		next, ok := frames.next()
		switch {
		case !ok:
			return strings.Join(found, " ")
		case next.bad != nil:
			found = append(found, fmt.Sprintf("!%s@%d", string(next.ID), next.line))
		case next.Raw[0] == '[':
			found = append(found, fmt.Sprintf("[%d]", len(rawjson.Items(next.Raw, 99))))
		default:
			found = append(found, string(next.ID))
		}
	}
}

// In these, A, B and C stand for pings with ids 1, 2 and 3.
var framings = []struct{ name, input, want string }{
	{"lines", "A\nB\n", "1 2"},
	{"CRLF, blank lines and no final newline", "\r\nA\r\n \t\r\n\r\nB", "1 2"},
	{"lone CR", "A\rB\rx\r", "1 2 !@3"},
	{"line numbers with CRLF", "A\r\n\r\nx\r\n", "1 !@3"},
	{"byte-order marks of joined files", "\uFEFFA\n\uFEFFB\n", "1 2"},
	{"joined files without a final newline", "AB\nC", "1 2 3"},
	{"U+2028 is no line end", "{\"id\":1,\"x\":\"\u2028\u2029\"}\n", "1"},
	{"curl example", "{ \"jsonrpc\": \"2.0\", \"id\": 1,\n        \"params\": { \"a\":\n   {} } }\nB\n", "1 2"},
	{"jq output", "{\n  \"id\": 1,\n\n  \"p\": [\n    {\n    }\n  ]\n}\n{\n  \"id\": 2\n}", "1 2"},
	{"jq batch", "[\n  {\n    \"id\": 1\n  },\n  B\n]\nC\n", "[2] 3"},
	{"flat batch", "[\nA,\nB\n]\nC\n", "[2] 3"},
	{"cut after a colon", "{\"id\":9,\"params\":\nA\nB\n", "!9@1 1 2"},
	{"cut after a comma", "{\"id\":9,\n[A]\n", "!9@1 [1]"},
	{"cut in a string", "{\"id\":9,\"method\":\"pi\nA\n", "!9@1 1"},
	{"cut in an indented script", "  {\"id\":9,\"params\":\n  A\n", "!9@1 1"},
	{"cut at the end of input", "A\n{\"id\":9,", "1 !9@2"},
	{"cut inside a batch's item", "[A,{\"id\":\nB\n", "!@1 2"},
	{"a request swallowed by a cut line is answered", "{\"id\":9,\"p\":\n A\nB\n", "!9@1 !1@1 2"},
	{"one error for a broken tall object", "{\n  \"id\": 9\n  \"p\": [\n    {\n    }\n  ]\n}\nA\n", "!9@1 1"},
	{"broken flat batch", "[\nA,\n{oops},\nB\n]\nC\n", "!@1 !2@1 3"},
	{"batch without commas", "[\nA\nB\nC\n]\nA\n", "!@1 !1@1 !2@1 !3@1 1"},
	{"batch with an unclosed item", "[\n{\"id\":9,\nA,\nB\n]\nC\n", "!@1 !2@1 3"},
	{"batch broken on its first line", "[{oops},\nA\n]\nB\n", "!@1 !1@1 2"},
	{"broken batch on one line", "[A,oops]\nB\n", "!@1 2"},
	{"text after a message", "A,\nB\n", "!1@1 2"},
	{"garbage", "hello\n\x00\xff\n  A\n", "!@1 !@2 1"},
	{"a broken response keeps no id", "{\"id\":4,\"result\":{},oops\n", "!@1"},
	{"too deep", "{\"id\":9,\"p\":" + strings.Repeat("[", 20000) + "\nA\n", "!9@1 1"},
}

var pings = strings.NewReplacer("A", ping(1), "B", ping(2), "C", ping(3))

func TestFraming(t *testing.T) {
	for _, c := range framings {
		input := pings.Replace(c.input)
		readers := map[string]io.Reader{"whole": strings.NewReader(input), "bytewise": iotest.OneByteReader(strings.NewReader(input))}
		for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
			wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(input)
			readers[name] = strings.NewReader(wide)
		}
		for how, reader := range readers {
			if got := summarise(reader); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", c.name, how, got, c.want)
			}
		}
	}
}

func TestMessageLimit(t *testing.T) {
	padded := func(head string, size int, tail string) string {
		return head + strings.Repeat("x", size-len(head)-len(tail)) + tail
	}
	over := rpc.MaxMessage + 1<<16
	for _, c := range []struct{ name, input, want string }{
		{"at the limit", padded(`{"id":9,"p":"`, rpc.MaxMessage, `"}`), "9"},
		{"one byte over", padded(`{"id":9,"p":"`, rpc.MaxMessage+1, `"}`), "!9@1"},
		{"id last", padded(`{"p":"`, over, `","id":"z","jsonrpc":"2.0"}`), `!"z"@1`},
		{"a nested id is not taken", padded(`{"p":{"a":"`, over, `","id":4}}`), "!@1"},
		{"on many lines", "{\"id\":9,\"p\":[\n" + strings.Repeat(padded(` "`, 1<<20, "\",\n"), 18) + " 1]\n}", "!9@1"},
	} {
		if got := summarise(strings.NewReader(c.input + "\r\n" + ping(1))); got != c.want+" 1" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want+" 1")
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("x"), len(p))), nil }

func TestEndlessLineIsRefusedBeforeItEnds(t *testing.T) {
	next, _ := newFramer(io.MultiReader(strings.NewReader(`{"id":7,"p":"`), endless{}), new(atomic.Bool)).next()
	if next.bad == nil || string(next.ID) != "7" || !strings.Contains(next.bad.Message, "16 MiB") {
		t.Errorf("got id %s and %v", next.ID, next.bad)
	}
}

func FuzzFramer(f *testing.F) {
	for _, c := range framings[:len(framings)-1] {
		f.Add([]byte(pings.Replace(c.input)))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if whole, bytewise := summarise(bytes.NewReader(input)), summarise(iotest.OneByteReader(bytes.NewReader(input))); whole != bytewise {
			t.Fatalf("chunking matters: %q and %q", whole, bytewise)
		}
		// Whatever came before, a request on a line of its own is answered or is an item of a batch.
		input = append(append([]byte("\n\n\n"), input...), "\n"+ping(424242)+"\n"...)
		if got := summarise(bytes.NewReader(input)); !strings.Contains(got, "424242") {
			t.Fatalf("the last request was lost: %q", got)
		}
	})
}
