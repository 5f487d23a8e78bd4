package input

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"clarkcant/internal/node/timeline"
)

// expect compares a result with want; a want that starts with ! is part of an error.
func expect(t *testing.T, given, got string, err error, want string) {
	t.Helper()
	if refusal, refused := strings.CutPrefix(want, "!"); refused {
		if err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("%.60s: got %q, %v; want an error with %q", given, got, err, refusal)
		}
	} else if err != nil || got != want {
		t.Errorf("%.60s: got %s, %v; want %s", given, got, err, want)
	}
}

func TestSnoozeUntil(t *testing.T) {
	now := time.Date(2030, 1, 10, 14, 0, 0, 0, time.FixedZone("", 7*3600)) // 07:00 UTC
	for when, want := range map[string]string{
		"2h":                        "01-10 09:00",
		"1.5H":                      "01-10 08:30",
		"1d12h":                     "01-11 19:00",
		" 3  days ":                 "01-13 07:00",
		"1 week 30 min":             "01-17 07:30",
		"30d":                       "02-09 07:00",
		"17:30":                     "01-10 10:30",
		"9:00":                      "01-11 02:00",
		"14:00":                     "01-11 07:00",
		"5 pm":                      "01-10 10:00",
		"tomorrow":                  "01-10 17:00",
		"Tomorrow 9:15am":           "01-11 02:15",
		"2030-01-12":                "01-11 17:00",
		"2030-1-12 9:30":            "01-12 02:30",
		"2030-01-12T09:30:00":       "01-12 02:30",
		"2030-01-12T09:30:00.000Z":  "01-12 09:30",
		"2030-01-12T09:30:00-05:00": "01-12 14:30",
		"2030-01-12 09:30:00+01:00": "01-12 08:30",
		"31d":                       "!30 days",
		"99999999999999999999w":     "!30 days",
		"0m":                        "!not in the future",
		"2030-01-10":                "!not in the future",
		"":                          "!cannot read",
		"2":                         "!cannot read",
		"-2h":                       "!cannot read",
		"h2":                        "!cannot read",
		"1 month":                   "!cannot read",
		"01/02/2030":                "!(2030-01-11)",
		"2030-02-30":                "!cannot read",
		"2030-01-12 25:00":          "!cannot read",
	} {
		until, err := SnoozeUntil(when, now)
		expect(t, when, until.UTC().Format("01-02 15:04"), err, want)
	}
}

func TestAnswerTo(t *testing.T) {
	options := []timeline.Option{
		{ID: "hn", Label: "Hà Nội"}, {ID: "dc", Label: "Washington, D.C."}, {ID: "ny", Label: "New York"},
		{ID: "a", Label: "Same"}, {ID: "b", Label: "same"}, {ID: "c", Label: "a"},
	}
	for _, test := range []struct{ kind, words, want string }{
		{timeline.Confirm, "Yes.", `{"confirmed":true}`},
		{timeline.Confirm, "KHÔNG", `{"confirmed":false}`},
		{timeline.Confirm, "yes|but", "!neither yes nor no"},
		{timeline.TextQuestion, " yes|please\n", `{"text":"yes please"}`},
		{timeline.TextQuestion, " ", "!empty"},
		{timeline.TextQuestion, strings.Repeat("x", 2001), "!2001 characters"},
		{timeline.SingleChoice, "new|york", `{"optionIds":["ny"]}`},
		{timeline.SingleChoice, "ha\u0300 no\u0323\u0302i", `{"optionIds":["hn"]}`},
		{timeline.SingleChoice, "a", `{"optionIds":["a"]}`},
		{timeline.SingleChoice, "same", `{"optionIds":["b"]}`},
		{timeline.SingleChoice, "SAME", "!more than one"},
		{timeline.SingleChoice, "new yrok", `!did you mean "New York"`},
		{timeline.SingleChoice, "hn|ny", "!unknown option"},
		{timeline.MultiChoice, "washington,|d.c.", `{"optionIds":["dc"]}`},
		{timeline.MultiChoice, "Washington, D.C.|hn", `{"optionIds":["dc","hn"]}`},
		{timeline.MultiChoice, "New|York,|Hà|Nội,", `{"optionIds":["ny","hn"]}`},
		{timeline.MultiChoice, "hn ny hn", `{"optionIds":["hn","ny"]}`},
		{timeline.MultiChoice, "None", `{"optionIds":[]}`},
		{timeline.MultiChoice, "hn,paris", `!unknown option "paris"`},
		{timeline.MultiChoice, ",", "!unknown option"},
	} {
		question := timeline.Block{QuestionType: test.kind, Options: options, AllowOther: true}
		answer, err := AnswerTo(question, strings.Split(test.words, "|"))
		got, _ := json.Marshal(answer)
		expect(t, test.kind+" "+test.words, string(got), err, test.want)
	}
}

func TestShellWord(t *testing.T) {
	for _, c := range []struct{ word, system, want string }{
		{"conv_1", "linux", "conv_1"},
		{"", "linux", "''"},
		{"a $(b) it's", "linux", `'a $(b) it'\''s'`},
		{`C:\$a it's ’`, "windows", `'C:\$a it''s ’’'`},
	} {
		if got := shellWord(c.word, c.system); got != c.want {
			t.Errorf("%q on %s is %s, want %s", c.word, c.system, got, c.want)
		}
	}
}
