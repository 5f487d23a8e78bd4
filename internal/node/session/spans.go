package session

import "slices"

// span is the positions after start, up to end.
type span struct{ start, end int }

func only(position int) span { return span{position - 1, position} }

// spans is a set of positions, in order.
type spans []span

func (s spans) has(position int) bool {
	return slices.ContainsFunc(s, func(part span) bool { return part.start < position && position <= part.end })
}

func (s spans) with(added ...span) spans {
	all := slices.Concat(s, added)
	slices.SortFunc(all, func(a, b span) int { return a.start - b.start })
	var joined spans
	for _, part := range all {
		if last := len(joined) - 1; last >= 0 && part.start <= joined[last].end {
			joined[last].end = max(joined[last].end, part.end)
		} else if part.start < part.end {
			joined = append(joined, part)
		}
	}
	return joined
}

func (s spans) without(removed ...span) spans {
	for _, gap := range removed {
		var left spans
		for _, part := range s {
			for _, piece := range []span{{part.start, min(part.end, gap.start)}, {max(part.start, gap.end), part.end}} {
				if piece.start < piece.end {
					left = append(left, piece)
				}
			}
		}
		s = left
	}
	return s
}

func (s spans) count() (positions int) {
	for _, part := range s {
		positions += part.end - part.start
	}
	return positions
}

// firstGap returns the position after which the first missing one follows.
func (s spans) firstGap() int {
	if len(s) == 0 || s[0].start > 0 {
		return 0
	}
	return s[0].end
}

func spansOf(positions ...int) (s spans) {
	for _, position := range positions {
		s = append(s, only(position))
	}
	return spans{}.with(s...)
}
