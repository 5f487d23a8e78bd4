package setup

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/shell/input"
)

// timeoutAfterInstall returns how long the client will wait for a tool call, or zero if that is not known.
func timeoutAfterInstall(t Target, old *Entry) time.Duration {
	shape := t.Client.Shape
	if old != nil && old.ownTimeout {
		return old.Timeout
	}
	for _, field := range shape.Defaults {
		if field.Name == shape.Timeout.Key {
			return shape.Timeout.Of(json.RawMessage(configfile.Inline(field.Value)))
		}
	}
	return 0
}

// answerBefore makes the bridge answer a little before the client's time-out, so that a
// cancellation is always a person's. A shorter limit of the user's stays, as does one just typed.
func (s *Setup) answerBefore(timeout time.Duration, p *plan) error {
	const key = discovery.KeyAnswerWithin
	if s.Shell.Get(key).Source == discovery.Flag {
		return s.resolve(p)
	}
	ours := timeout - min(timeout/10, 30*time.Second)
	kept, _ := input.Length(p.values.Get(key))
	if timeout > 0 && kept >= ours || strings.EqualFold(p.values.Get(discovery.KeyAssist), discovery.AssistOff) {
		delete(p.values, key)
	}
	if err := s.resolve(p); err != nil {
		return err
	}
	if within := p.settings.AnswerWithin; timeout > 0 && p.settings.Assist != discovery.AssistOff && (within == 0 || within > ours) {
		p.values[key] = []string{fmt.Sprintf("%.10gs", ours.Seconds())}
	}
	return nil
}
