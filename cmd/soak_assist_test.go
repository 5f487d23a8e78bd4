//go:build soak && linux

package cmd

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/sandbox"
)

// assistedAnswer is what the soak test needs from an assisted ask_clark.
type assistedAnswer struct {
	ID     int
	Result struct {
		StructuredContent struct{ Resolution, Reply, Cause string }
	}
}

// Each of many conversations has one call open, and goes on for as long as it gets replies.
func TestSoakAssistedCalls(t *testing.T) {
	const calls, restarts, atOnce, turnsEach = 200_000, 100, 32, 20
	node := sandbox.New(sandbox.Options{})
	defer node.Close()
	server := serveRestartably(t, node)
	p := startPiped(t, bridgeProcess(t, "http://"+server.address, "CLARKCANT_TOKEN="+node.Token(), "CLARKCANT_ASSIST=on", "CLARKCANT_ANSWER_WITHIN=3s"))

	type call struct {
		conversation string
		turn         int
	}
	var made []call
	text := func(id int) string { return fmt.Sprintf("call %d here", id) }
	send := func(next call) {
		if next.turn%turnsEach == 0 {
			next = call{conversation: node.Seed("", 0)}
		}
		fmt.Fprintln(p.in, h.Call(len(made), "ask_clark", "conversationId", next.conversation, "text", text(len(made))))
		made = append(made, next)
	}
	for range atOnce {
		send(call{})
	}

	outcomes, counts := make([]string, calls), map[string]int{}
	var memory, descriptors []int
	for count := range calls {
		if count%(calls/restarts) == calls/restarts/2 {
			now, _, open := p.usage(t)
			memory, descriptors = append(memory, now), append(descriptors, open)
			server.restart(node.Restart)
		}
		line := must(p.reader.ReadBytes('\n'))(t)
		var answer assistedAnswer
		if err := json.Unmarshal(line, &answer); err != nil || outcomes[answer.ID] != "" {
			t.Fatalf("a second answer, or none (%v): %s", err, line)
		}
		got, next := answer.Result.StructuredContent, call{}
		switch {
		case got.Reply != "" && !strings.Contains(got.Reply, text(answer.ID)):
			t.Fatalf("the reply to another message: %s", line)
		case got.Reply != "":
			outcomes[answer.ID], next = "replied", call{made[answer.ID].conversation, made[answer.ID].turn + 1}
		case strings.HasPrefix(got.Cause, "not sent"):
			outcomes[answer.ID] = "not sent"
		case got.Resolution == "still-working":
			outcomes[answer.ID] = "still working"
		default:
			outcomes[answer.ID] = "lost"
		}
		if counts[outcomes[answer.ID]]++; len(made) < calls {
			send(next)
		}
	}

	asked, replied := map[string]int{}, map[string]bool{}
	for _, conversation := range node.ConversationIDs() {
		last := ""
		for _, message := range node.Messages(conversation) {
			if message.Role == "user" {
				last = message.Text()
				asked[last]++
			} else {
				replied[last] = true
			}
		}
	}
	for id, outcome := range outcomes {
		times, hasReply := asked[text(id)], replied[text(id)]
		if times > 1 || (outcome == "not sent" && times > 0) || (outcome == "replied" && !hasReply) || (outcome == "lost" && hasReply) {
			t.Errorf("call %d: %s, yet stored %d times; has a reply: %v", id, outcome, times, hasReply)
		}
	}
	t.Logf("outcomes: %v", counts)
	p.checkFlat(t, memory, descriptors)
}
