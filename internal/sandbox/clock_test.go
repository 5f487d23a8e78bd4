package sandbox

import (
	"net/http"
	"regexp"
	"testing"
	"time"
)

var instants = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

const year = 365 * 24 * time.Hour

func TestEveryTimeThatTheNodeWritesIsOnItsClock(t *testing.T) {
	for _, skew := range []time.Duration{-year, year} {
		try(t, Options{ClockSkew: skew}, func(t trial) {
			t.node.Seed("Old", 2)
			for _, text := range []string{"question", "approval", "task 1s approval", "background 1s", "terminal", "peer"} {
				t.say(text)
			}
			time.Sleep(time.Minute)
			t.do("POST /inbox/notices/notice_welcome/actions/mark-read", "").want(200)
			for _, path := range []string{
				"/health", "/node", "/conversations", "/conversations/$C/timeline", "/inbox", "/work?includeFinished=1", "/search/sessions?q=today",
			} {
				got := t.do("GET "+path, "").want(200)
				date, _ := http.ParseTime(got.Header().Get("Date"))
				written := instants.FindAllString(got.Body.String(), -1)
				if len(written) == 0 {
					t.Errorf("%s has no time", path)
				}
				for _, text := range append(written, instant(date)) {
					at, _ := time.Parse(time.RFC3339, text)
					if (time.Until(at) - skew).Abs() > 25*time.Hour {
						t.Errorf("with a skew of %v, %s has %s", skew, path, text)
					}
				}
			}
		})
	}
}

func TestEveryTimeThatTheNodeComparesIsOnItsClock(t *testing.T) {
	for _, skew := range []time.Duration{-year, year} {
		try(t, Options{ClockSkew: skew}, func(t trial) {
			const welcome = "POST /inbox/notices/notice_welcome/actions/"
			until := func(at time.Time) string { return `{"until":"` + instant(at.Add(time.Minute)) + `"}` }
			t.do(welcome+"snooze", until(time.Now())).want(400, "code=SNOOZE_OUT_OF_RANGE")
			t.do(welcome+"snooze", until(time.Now().Add(skew))).want(200)
			t.say("question")
			t.say("approval")
			t.say("background 1s")
			t.do("GET /inbox", "").want(200, "waiting.#=2", "snoozed.#=1")

			time.Sleep(9 * time.Minute)
			t.do("GET /work?includeFinished=1", "").want(200, "work.#=1")
			t.do(welcome+"dismiss", "").want(200)
			t.do(welcome+"restore", "").want(200)
			t.do("GET /inbox", "").want(200, "waiting.#=2", "snoozed.#=0")
			t.do(welcome+"dismiss", "").want(200)

			time.Sleep(7 * time.Minute)
			t.do("GET /work?includeFinished=1", "").want(200, "work.#=0")
			t.do(welcome+"restore", "").want(409, "code=UNDO_EXPIRED")
			t.do("GET /inbox", "").want(200, "waiting.#=0", "notices.0.title=A question expired")
		})
	}
}
