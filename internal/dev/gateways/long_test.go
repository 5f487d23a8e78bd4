//go:build gateways && soak && unix

package gateways

import (
	"strings"
	"testing"
	"time"

	h "clarkcant/internal/dev/harness"
)

// nginx answers 504 after 60 s by default. The client here does what assist's results tell a model to.
func TestALongTurnBehindStockNginx(t *testing.T) {
	behind(t, "", func(s *site) {
		const text = "slow 150s pay the invoice"
		b, conversation, began := s.startBridge("--assist=on"), s.node.Seed("", 0), time.Now()
		result := b.call("ask_clark", "conversationId", conversation, "text", text)
		for strings.Contains(result, `"still-working"`) {
			s.Logf("still working after %v", time.Since(began).Round(time.Second))
			result = b.call("wait_for_reply", "conversationId", conversation)
		}
		s.Logf("answered after %v", time.Since(began).Round(time.Second))
		h.Contains(s.T, result, "You said", "pay the invoice")
		h.Equal(s.T, "isError", strings.Contains(result, `"isError":true`), false)
		h.Contains(s.T, s.read("access.log"), " 504 ")
		s.storedOnce(text)
	}, nginx)
}
