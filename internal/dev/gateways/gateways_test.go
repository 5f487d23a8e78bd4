//go:build gateways && unix

package gateways

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
	"testing"

	h "clarkcant/internal/dev/harness"
	"clarkcant/internal/node/timeline"
)

func TestTalkingOverTLSWithCompression(t *testing.T) {
	behind(t, "", func(s *site) {
		for name, ask := range s.askers() {
			h.Contains(s.T, ask("", "hello from "+name), "You said", "hello from "+name)
			s.storedOnce("hello from " + name)
			if reply := ask("", "big 2000000"); len(reply) < 2_000_000 {
				s.Errorf("%s got only %d bytes: %.300s", name, len(reply), reply)
			}
		}
		h.Contains(s.T, s.shell(0, "read", s.node.ConversationIDs()[0]), "hello from ")
		h.Contains(s.T, s.shell(0, "doctor"), "handshake")
		s.await("a compressed answer in the log", func() bool { return regexp.MustCompile(s.logged).MatchString(s.read("access.log")) })
	}, caddy, nginx, nginxHTTP1)
}

func TestAReplyStreamsWhileClarkWrites(t *testing.T) {
	streams := func(s *site) {
		conversation := s.node.Seed("", 0)
		// The reply is too short to fill any gateway's buffer.
		command := s.command("ask", "-c", conversation, "drip 12s hi")
		stdout := must(command.StdoutPipe())(s.T)
		h.Equal(s.T, "starting", command.Start(), nil)
		s.Cleanup(func() { _ = command.Wait() })
		must(stdout.Read(make([]byte, 1)))(s.T)
		h.Equal(s.T, "Clark is still writing", s.node.Running(conversation) != "", true)
	}
	t.Run("as it comes", func(t *testing.T) { behind(t, "", streams, caddy) })
	t.Run("unbuffered", func(t *testing.T) { behind(t, "proxy_buffering off;", streams, nginx, nginxHTTP1) })
}

func TestAReloadMidTurnLosesNothing(t *testing.T) {
	behind(t, "", func(s *site) {
		var turns sync.WaitGroup
		for name, ask := range s.askers() {
			conversation, text := s.node.Seed("", 0), "slow 5s across a reload by "+name
			turns.Go(func() {
				h.Contains(s.T, ask(conversation, text), "You said", "by "+name)
				h.Contains(s.T, ask(conversation, "after it by "+name), "You said", "after it")
				s.storedOnce(text)
			})
			s.await("the turn to start", func() bool { return len(s.node.Messages(conversation)) > 0 })
		}
		s.reloadGateway()
		turns.Wait()
	}, caddy, nginx, nginxHTTP1)
}

// nginx ends an HTTP/2 connection after so many requests, and turns away those already on their way.
func TestCallsOutliveAConnectionThatIsRetired(t *testing.T) {
	behind(t, "keepalive_requests 20;", func(s *site) {
		const calls = 200
		b := s.startBridge("--assist=off")
		for i := range calls {
			b.send("ask_clark", "conversationId", s.node.Seed("", 0), "text", fmt.Sprint("call ", i))
		}
		for range calls {
			h.Contains(s.T, b.next(), "You said")
		}
		for i := range calls {
			s.storedOnce(fmt.Sprint("call ", i))
		}
	}, nginx, nginxHTTP1)
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	const limit = "limit_req zone=calls; limit_req_status 429;"
	for name, extra := range map[string]string{"bare": limit, "with Retry-After": limit + " add_header Retry-After 1 always;"} {
		t.Run(name, func(t *testing.T) {
			behind(t, extra, func(s *site) {
				for name, ask := range s.askers() {
					h.Contains(s.T, ask("", "hello from "+name), "You said")
					s.storedOnce("hello from " + name)
				}
				h.Equal(s.T, "conversations", len(s.node.ConversationIDs()), 3)
				h.Contains(s.T, s.read("access.log"), " 429 ")
			}, nginx)
		})
	}
}

func TestADefaultRateLimitIsWaitedOutByReads(t *testing.T) {
	behind(t, "limit_req zone=calls;", func(s *site) {
		h.Contains(s.T, s.shell(0, "status"), s.url)
		h.Contains(s.T, s.read("access.log"), " 503 ")
	}, nginx)
}

func TestANodeThatIsOffIsNotABadToken(t *testing.T) {
	behind(t, "", func(s *site) {
		relay := s.startBridge("--assist=off")
		s.server.Close()
		const cause = "got no answer from the node (HTTP 502)"
		h.Contains(s.T, relay.call("node_status"), "-31004", "the gateway", cause)
		h.Contains(s.T, relay.call("ask_clark", "text", "hello"), "-31003", cause, "may have run")
		h.Contains(s.T, s.startBridge("--assist=on").call("ask_clark", "text", "hello"), "not sent", cause)
		h.Contains(s.T, s.shell(1, "status"), cause, "Check that the node is running")
		report := s.shell(3, "doctor")
		h.Contains(s.T, report, cause)
		h.Equal(s.T, "doctor blames the token", regexp.MustCompile(`fail +token`).MatchString(report), false)
	}, caddy, nginx)
}

func TestASignInIsNotABadToken(t *testing.T) {
	behind(t, "auth_basic private; auth_basic_user_file /dev/null;", func(s *site) {
		h.Contains(s.T, s.shell(4, "conversations"), "the gateway", "sign-in", "--header")
	}, nginx)
}
func TestATurnOutlastsTheGatewaysTimeLimit(t *testing.T) {
	behind(t, "proxy_read_timeout 2s;", func(s *site) {
		var turns sync.WaitGroup
		for name, ask := range s.askers() {
			conversation, text := s.node.Seed("", 0), "slow 4s long by "+name
			turns.Go(func() {
				if seen := ask(conversation, text); name == "relay" {
					h.Contains(s.T, seen, "-31003", "HTTP 504", "proxy_read_timeout")
				} else {
					h.Contains(s.T, seen, "You said", "by "+name)
				}
				s.storedOnce(text)
			})
		}
		turns.Wait()
	}, nginx, nginxHTTP1)
}

func TestAMessageQueuesBehindThePersonsTurn(t *testing.T) {
	behind(t, "", func(s *site) {
		b, conversation := s.startBridge("--assist=on"), s.node.Seed("", 0)
		s.node.PersonSays(conversation, "slow 3s theirs")
		h.Contains(s.T, b.call("ask_clark", "conversationId", conversation, "text", "ours"), `You said: \"ours`)
		s.storedOnce("ours")
		h.Equal(s.T, "their reply was cut off", slices.ContainsFunc(s.node.Messages(conversation), timeline.Message.Stopped), false)
	}, caddy, nginx, nginxHTTP1)
}

func TestAGatewayThatExposesOnlyMCP(t *testing.T) {
	behind(t, "location ~ ^/(?!mcp$) { return 404; }", func(s *site) {
		b, conversation := s.startBridge("--assist=on"), s.node.Seed("", 0)
		ask := func(text string) string { return b.call("ask_clark", "conversationId", conversation, "text", text) }
		h.Contains(s.T, ask("first"), `You said: \"first`)
		s.node.PersonSays(conversation, "slow 1h theirs")
		h.Contains(s.T, ask("second"), "not sent", "wait_for_reply", "stop_reply")
		h.Equal(s.T, "running", s.node.Running(conversation), "slow 1h theirs")
		s.node.PersonStops(conversation)
		s.await("their turn to end", func() bool { return len(s.node.Messages(conversation)) == 4 })
		h.Contains(s.T, ask("second"), `You said: \"second`)
		s.storedOnce("second")
	}, nginx)
}
