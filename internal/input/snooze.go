package input

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	day       = 24 * time.Hour
	maxSnooze = 30 * day // the node's limit
)

// SnoozeUntil reads a length of time, a date or a time of day. What names no
// time zone is in now's.
func SnoozeUntil(when string, now time.Time) (time.Time, error) {
	until, ok := readTime(strings.Join(strings.Fields(when), " "), now)
	switch {
	case !ok:
		return time.Time{}, fmt.Errorf("cannot read %q as a time; write a length (45m, 2h, 3d), a time of day (17:30, 9am), a date (%s) or a date and a time",
			when, now.Add(day).Format(time.DateOnly))
	case !until.After(now):
		return time.Time{}, fmt.Errorf("%q is not in the future", when)
	case until.Sub(now) > maxSnooze:
		return time.Time{}, fmt.Errorf("%q is more than 30 days ahead, the longest that the node snoozes", when)
	}
	return until, nil
}

func readTime(when string, now time.Time) (time.Time, bool) {
	if length, ok := readLength(strings.ToLower(when)); ok {
		return now.Add(length), true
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
	return at(date, clock), err == nil && (ok || clockText == "")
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

// readLength reads "2h", "1d12h" or "3 days". time.ParseDuration knows no days.
func readLength(text string) (time.Duration, bool) {
	isNumeral := func(r rune) bool { return r == '.' || (r >= '0' && r <= '9') }
	numbers := strings.FieldsFunc(text, func(r rune) bool { return !isNumeral(r) })
	units := strings.FieldsFunc(text, isNumeral)
	if len(numbers) == 0 || len(numbers) != len(units) || !strings.HasPrefix(text, numbers[0]) {
		return 0, false
	}
	var total float64
	for i, number := range numbers {
		count, err := strconv.ParseFloat(number, 64)
		unit := unitLength(strings.TrimSpace(units[i]))
		if err != nil || unit == 0 {
			return 0, false
		}
		total += count * float64(unit)
	}
	return time.Duration(min(total, float64(2*maxSnooze))), true // capped against overflow
}

func unitLength(unit string) time.Duration {
	switch unit {
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	}
	return 0
}
