// Package timespan reads a length of time as people write it.
package timespan

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Day is 24 hours, whatever the clocks do.
const Day = 24 * time.Hour

// Parse reads a length of time. A bare number counts seconds, as it does for timeout(1) and curl.
func Parse(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	length, ok := WithUnits(text)
	if !ok {
		return 0, errors.New("write a length of time, such as 30s, 5m or 1h30m")
	}
	return length, nil
}

// WithUnits reads "2h", "1d12h" or "3 days". time.ParseDuration knows no days.
func WithUnits(text string) (time.Duration, bool) {
	text = strings.ToLower(text)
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
	return time.Duration(min(total, float64(10_000*Day))), true // capped against overflow
}

func unitLength(unit string) time.Duration {
	switch unit {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return Day
	case "w", "week", "weeks":
		return 7 * Day
	}
	return 0
}
