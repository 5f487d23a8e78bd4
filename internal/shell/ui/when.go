package ui

import "time"

// When writes one of the node's instants for a person, in now's time zone: "today 14:05".
// Text that is no instant comes back as it is.
func When(instant string, now time.Time) string {
	moment, err := time.Parse(time.RFC3339, instant)
	if err != nil {
		return instant
	}
	moment = moment.In(now.Location())
	date := moment.Format(time.DateOnly)
	for i, name := range []string{"yesterday", "today", "tomorrow"} {
		if date == now.AddDate(0, 0, i-1).Format(time.DateOnly) {
			return name + moment.Format(" 15:04")
		}
	}
	return date + moment.Format(" 15:04")
}

// Time is When on a terminal. A pipe gets the whole local date, time and zone.
func (s Screen) Time(instant string) string {
	if moment, err := time.Parse(time.RFC3339, instant); err == nil && !s.Terminal {
		return moment.Local().Format("2006-01-02 15:04 MST")
	}
	return When(instant, time.Now())
}
