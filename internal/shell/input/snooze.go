package input

import (
	"fmt"
	"strings"
	"time"

	"clarkcant/internal/sys/timespan"
)

// maxSnooze is the node's limit.
const maxSnooze = 30 * timespan.Day

// SnoozeUntil reads a length of time, a date or a time of day. What names no
// time zone is in now's.
func SnoozeUntil(when string, now time.Time) (time.Time, error) {
	until, ok := readTime(when, now)
	switch {
	case !ok:
		return time.Time{}, fmt.Errorf("cannot read %q as a time\nWrite a length (45m, 2h, 3d), a time of day (17:30, 9am), a date (%s) or a date and a time",
			when, now.Add(timespan.Day).Format(time.DateOnly))
	case !until.After(now):
		return time.Time{}, fmt.Errorf("%q is not in the future\nGive a later time", when)
	case until.Sub(now) > maxSnooze:
		return time.Time{}, fmt.Errorf("%q is more than 30 days ahead\nThe node snoozes for no longer; give an earlier time", when)
	}
	return until, nil
}

// IsTime reports whether SnoozeUntil can read when, even if it is out of range.
func IsTime(when string) bool {
	_, ok := readTime(when, time.Now())
	return ok
}

func readTime(when string, now time.Time) (time.Time, bool) {
	when = strings.Join(strings.Fields(when), " ")
	if wait, ok := timespan.WithUnits(when); ok {
		return now.Add(wait), true
	}
	when = strings.ToUpper(when)
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04Z07:00"} {
		if instant, err := time.Parse(layout, when); err == nil {
			return instant, true
		}
	}
	if clock, ok := readClock(when); ok {
		if today := at(now, clock); today.After(now) {
			return today, true
		}
		return at(now.AddDate(0, 0, 1), clock), true
	}
	when = strings.Replace(when, "TOMORROW", now.AddDate(0, 0, 1).Format(time.DateOnly), 1)
	dateText, clockText, _ := strings.Cut(strings.Replace(when, "T", " ", 1), " ")
	date, err := time.ParseInLocation("2006-1-2", dateText, now.Location())
	clock, ok := readClock(clockText)
	if !ok && clockText != "" {
		return time.Time{}, false
	}
	return at(date, clock), err == nil
}

// readClock returns midnight when text is no time of day.
func readClock(text string) (time.Time, bool) {
	for _, layout := range []string{"15:04", time.TimeOnly, "3PM", "3:04PM"} {
		if clock, err := time.Parse(layout, strings.ReplaceAll(text, " ", "")); err == nil {
			return clock, true
		}
	}
	return time.Time{}, false
}

func at(date, clock time.Time) time.Time {
	return time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, date.Location())
}
