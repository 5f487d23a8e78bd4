// Package input turns what people type on a command line into what the node
// takes: a tool's arguments, the answer to a question, the end of a snooze.
package input

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown refuses a name that is none of known, and suggests the nearest.
func Unknown(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q; there are none", kind, name)
	}
	nearest, least := "", 0
	for i, candidate := range known {
		if d := distance(name, candidate); i == 0 || d < least {
			nearest, least = candidate, d
		}
	}
	return fmt.Errorf("unknown %s %q; did you mean %q? Choose from: %s", kind, name, nearest, strings.Join(known, ", "))
}

// distance counts edits, and takes a part of a name ("ask", "id") for a near miss.
func distance(name, candidate string) int {
	name, candidate = strings.ToLower(name), strings.ToLower(candidate)
	edits := levenshtein.ComputeDistance(name, candidate)
	if strings.Contains(candidate, name) {
		return min(edits, 2)
	}
	return edits
}
