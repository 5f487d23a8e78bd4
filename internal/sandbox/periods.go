package sandbox

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const day = 24 * time.Hour

// period is the time that a search is limited to. Its kind is "range" or "none".
type period struct {
	Kind    string `json:"kind"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Matched string `json:"matched,omitempty"`
}

// holds reports whether an instant is in the period. Instants sort as text.
func (p period) holds(at string) bool {
	return p.Kind == "none" || (p.From <= at && at < p.To)
}

var timePhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:today|yesterday|last week|\d{1,4} days? ago|hôm nay|hôm qua|tuần trước|\d{1,4} ngày trước|\d{4}-\d\d-\d\d)\b`)
})

// takePeriod takes the first time phrase out of a query. The sandbox's days are those of UTC.
func takePeriod(query string, now time.Time) (words string, p period) {
	phrase := timePhrase().FindString(query)
	from, to, found := readPeriod(strings.ToLower(phrase), now.Truncate(day))
	if !found {
		return query, period{Kind: "none"}
	}
	words = strings.Join(strings.Fields(strings.Replace(query, phrase, " ", 1)), " ")
	return words, period{Kind: "range", From: instant(from), To: instant(to), Matched: phrase}
}

func readPeriod(phrase string, today time.Time) (from, to time.Time, found bool) {
	switch phrase {
	case "today", "hôm nay":
		return today, today.Add(day), true
	case "yesterday", "hôm qua":
		return today.Add(-day), today, true
	case "last week", "tuần trước":
		return today.Add(-7 * day), today, true
	}
	if date, err := time.Parse(time.DateOnly, phrase); err == nil {
		return date, date.Add(day), true
	}
	count, _ := nextWord(phrase)
	days, err := strconv.Atoi(count)
	from = today.AddDate(0, 0, -days)
	return from, from.Add(day), err == nil
}
