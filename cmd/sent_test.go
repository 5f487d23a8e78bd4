package cmd

import (
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"clarkcant/discovery"
	"clarkcant/internal/dev/harness"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/sandbox"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// someWords returns words that a person may type, of which many look like flags, files or commands.
func someWords(random *rand.Rand) []string {
	words := []string{pick(random, "why", "/var", "/tmp/a", "vì"), "is"}
	for range random.IntN(5) {
		words = append(words, pick(random, "tail", "it", "ở", "full,", "app.log", "-", "--", "-f", "-n", "-q", "-h", "-c", "--json", "--wait", "-rf", "2*3", "'"))
	}
	return words
}

// someText returns text whose start, lines and length have each misled a program.
func someText(random *rand.Rand) string {
	starts := []string{"", "", "    ", "\t", "GIFT_ID,", "GIF89a ", "%PDF-1.4 ", "RIFF or WAVE ", "/var ", "```", "£"}
	start, lineEnd := pick(random, starts...), pick(random, "\n", "\n", "\r\n")
	padding := strings.Repeat("x", pick(random, 0, 0, 50, 50, 32_750))
	size := pick(random, 50, 50, 500, 19_950, 40_000, 100_000, 300_000)
	var text strings.Builder
	for n := 0; n < 2 || text.Len() < size; n++ {
		fmt.Fprint(&text, start, "line ", n, padding, lineEnd)
		if random.IntN(50) == 0 {
			start = pick(random, starts...)
		}
	}
	return text.String() + "Müller owes 500" + lineEnd
}

// saved returns text as some program would save it. Only in Latin-1 can it not be read.
func saved(t *testing.T, random *rand.Rand, text string) (data string, readable bool) {
	switch random.IntN(8) {
	case 0:
		return must(charmap.ISO8859_1.NewEncoder().String(text))(t), false
	case 1:
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))(t), true
	case 2:
		return "\ufeff" + text, true
	}
	return text, true
}

var attachmentID = regexp.MustCompile(`"(att_\w+)"`)

// storedForClark returns the user messages that the node has stored, and then their attachments.
func storedForClark(node *watchedNode) string {
	var stored strings.Builder
	for _, id := range node.sandbox.ConversationIDs() {
		for _, message := range node.sandbox.Messages(id) {
			if message.Role == timeline.User {
				stored.WriteString(message.Blocks[0].Content + "\n")
			}
		}
	}
	for _, id := range attachmentID.FindAllStringSubmatch(node.takeRequests(), -1) {
		stored.Write(harness.Get(node.sandbox, node.sandbox.Token(), "/attachments/"+id[1]+"/content"))
	}
	return stored.String()
}

// Clark gets the words and files that the person named, as they are, or nothing is sent.
func TestWhatIsGivenIsStoredWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	sent := 0
	const runs = 150
	for seed := range uint64(runs) {
		random := rand.New(rand.NewPCG(seed, 0))
		words := someWords(random)
		wanted := []string{strings.Join(words, " ")}
		size, readable := 0, true
		give := func() string {
			text := someText(random)
			data, ok := saved(t, random, text)
			wanted = append(wanted, strings.TrimRight(text, "\r\n"))
			size += len(text)
			readable = readable && ok
			return data
		}
		args, chatLines := []string{"ask"}, ""
		for n := range random.IntN(3) {
			path := fmt.Sprint(pick(random, "", "./", "src/api/", "my notes/"), n, pick(random, "views.py", "ế.csv", "[id].tsx"))
			harness.WriteFile(t, path, give())
			wanted = append(wanted, path)
			args = append(args, "-f", path)
			chatLines += `/file "` + path + "\"\n"
		}
		harness.WriteFile(t, "app.log", "never named")
		stdin, quoted := "", true
		switch random.IntN(4) {
		case 0:
			args = []string{"chat"}
			stdin = chatLines + wanted[0] + "\n"
		case 1:
			args = append(args, wanted[0])
			stdin = give()
		case 2:
			args = append(args, wanted[0])
		default:
			args = append(append(args, "-q"), words...)
			quoted = false
		}

		node := newWatchedNode(sandbox.Options{})
		var stderr strings.Builder
		variables := map[string]string{"CLARKCANT_URL": node.URL, "CLARKCANT_TOKEN": node.sandbox.Token()}
		env := discovery.Environment{Getenv: func(name string) string { return variables[name] }}
		status := (&app{stdin: strings.NewReader(stdin), stdout: io.Discard, stderr: &stderr, env: env}).run(t.Context(), args)
		stored, conversations := storedForClark(node), len(node.sandbox.ConversationIDs())
		node.close()

		if status != exitOK {
			sendable := quoted && readable && size < 250<<10
			if sendable || status != exitUsage || conversations > 0 {
				t.Fatalf("seed %d: %q ended with %d after %d conversations: %s", seed, args, status, conversations, &stderr)
			}
			continue
		}
		sent++
		for _, part := range wanted {
			if !strings.Contains(stored, part) {
				t.Fatalf("seed %d: %q did not store %.200q, but %.400q", seed, args, part, stored)
			}
		}
		if strings.Contains(stored, "never named") {
			t.Fatalf("seed %d: %q sent a file that was only a word", seed, args)
		}
	}
	if sent < runs/3 {
		t.Errorf("only %d of %d were sent", sent, runs)
	}
}
