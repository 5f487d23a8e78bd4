package setup

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"clarkcant/discovery"
	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/timespan"
)

// bridgeSettings returns the entry's arguments other than its connection. It keeps those that it
// has. The run's variables may narrow its tool filter, and only the run's flags may widen it.
func (s *Setup) bridgeSettings(t Target, old *Entry, r request, env discovery.Environment) (discovery.Values, error) {
	kept := discovery.Values{}
	if old != nil {
		kept = old.given.Without(discovery.OfNode)
	}
	values := kept.WithNarrowing(r.variables.Without(discovery.OfNode)).With(r.flags.Without(discovery.OfNode))
	if err := checkLiteral(stillThere(kept, values), t.Client); err != nil {
		return nil, err
	}
	if r.flags[discovery.KeyAnswerWithin] == nil {
		if err := answerBefore(timeoutAfterInstall(t, old), values, env); err != nil {
			return nil, err
		}
	}

	settings, err := values.ResolveBridge(env)
	if err != nil {
		return nil, plainly(err)
	}
	cleaned := values.Without(discovery.IsSetting).With(settings.From(discovery.Flag))
	return cleaned, plainly(s.Check(settings))
}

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

// answerBefore sets answer-within in values, so that the bridge answers a little before the client's
// time-out and a cancellation is always a person's. A shorter limit of the user's stays.
func answerBefore(timeout time.Duration, values discovery.Values, env discovery.Environment) error {
	const key = discovery.KeyAnswerWithin
	if strings.EqualFold(values.Get(discovery.KeyAssist), discovery.AssistOff) {
		delete(values, key)
	}
	if timeout == 0 {
		return nil
	}
	ours := timeout - min(timeout/10, 30*time.Second)
	if kept, _ := timespan.Parse(values.Get(key)); kept >= ours {
		delete(values, key)
	}
	settings, err := values.ResolveBridge(env)
	if err != nil {
		return plainly(err)
	}
	isSoonEnough := settings.AnswerWithin > 0 && settings.AnswerWithin <= ours
	if settings.Assist != discovery.AssistOff && !isSoonEnough {
		values.Set(key, fmt.Sprintf("%.10gs", ours.Seconds()))
	}
	return nil
}
