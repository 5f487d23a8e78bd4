package problem

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest returns a question such as "Did you mean cursor?", or "" if none of known is near.
// It does not repeat name, which could be a misplaced secret.
func Suggest(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != nil {
		return "Did you mean " + strings.Join(nearest, " or ") + "?"
	}
	return ""
}

// Nearest returns those of known that are the fewest edits from name, if at least half of each is right.
func Nearest(name string, known []string) (nearest []string) {
	least := 0
	for _, candidate := range known {
		switch edits := distance(strings.ToLower(name), strings.ToLower(candidate)); {
		case 2*edits > utf8.RuneCountInString(candidate):
		case nearest == nil || edits < least:
			nearest = []string{candidate}
			least = edits
		case edits == least:
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// distance counts edits, and takes a part of a name ("ask", "id"), or a name with more around it, for a near miss.
func distance(name, candidate string) int {
	edits := levenshtein.ComputeDistance(name, candidate)
	if slices.Equal(sortedLetters(name), sortedLetters(candidate)) {
		return min(edits, 1) // letters typed out of order
	}
	isPart := len(name) > 1 && strings.Contains(candidate, name)
	hasMore := len(candidate) > 3 && strings.Contains(name, candidate)
	if isPart || hasMore {
		return min(edits, 2)
	}
	return edits
}

func sortedLetters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
