package cmd

import (
	"bufio"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// typeAhead types keys without waiting for the program to read them.
func typeAhead(keyboard io.Writer, keys string) {
	go func() { _, _ = io.WriteString(keyboard, keys) }()
}

func TestAnyPasteIsStoredAsPasted(t *testing.T) {
	c := startChat(t)
	for seed := range uint64(20) {
		text := strings.ReplaceAll(someText(rand.New(rand.NewPCG(seed, 1))), "\r\n", "\n")
		c.node.takeRequests()
		typeAhead(c.terminal, "\x1b[200~"+strings.ReplaceAll(text, "\n", "\r")+"\x1b[201~\r")
		if len(text) > 256<<10 {
			c.press("", "Send at most", ready)
			if requests := c.node.takeRequests(); strings.Contains(requests, "POST") {
				t.Fatalf("seed %d: after a refusal the node has %.200q", seed, requests)
			}
			continue
		}
		c.press("", replied, ready)
		if stored := storedForClark(c.node); !strings.Contains(stored, strings.TrimSuffix(text, "\n")) {
			t.Fatalf("seed %d: %.200q was not stored whole", seed, text)
		}
	}
	c.press("\x04")
	mustSucceed(t, c.process.Wait())
}

func TestATypedLineIsWholeOrRefused(t *testing.T) {
	t.Parallel()
	for _, length := range []int{4094, 4095, 6000} {
		for _, command := range []string{"ask", "chat"} {
			for _, terminal := range []string{"dumb", "xterm"} {
				node := startWatchedNode(t)
				process := shellProcess(t, node, "clarkcant", command)
				process.Env = append(process.Env, "TERM="+terminal, "NO_COLOR=1")
				keyboard := startOnTerminal(t, process)
				display := bufio.NewReader(keyboard)
				hasEditor := command == "chat" && terminal != "dumb"
				line := strings.Repeat("x", length-3) + "end"
				if hasEditor {
					awaitText(t, display, ready)
				}
				typeAhead(keyboard, line+"\r\x04")
				shown, _ := io.ReadAll(display) // a closed terminal ends with EIO
				_ = process.Wait()              // ask fails if it refuses

				stored, refused := storedForClark(node), strings.Contains(string(shown), "the terminal cuts a line")
				want := line + "\n"
				if length >= 4095 && !hasEditor {
					want = ""
				}
				if stored != want || refused != (want == "") {
					t.Errorf("%s with TERM=%s stored %d of %d bytes; refused: %t", command, terminal, len(stored), length, refused)
				}
			}
		}
	}
}
