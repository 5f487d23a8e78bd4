package schema

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rawjson"
)

// Fits refuses text that is over one of the node's limits, where the node would cut it.
func Fits(what, text string, limit int) error {
	if length := tools.Length(text); length > limit {
		return problem.Newf("%s has %d characters and the node takes %d", what, length, limit).Fixf("Shorten it")
	}
	return nil
}

// JSON checks and compacts one JSON value. Its key order, numbers and escapes stay as typed.
func JSON(text string) (jsontext.Value, error) {
	value := jsontext.Value(text)
	if err := value.Compact(rawjson.Lenient...); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + strings.Count(text[:min(int(syntax.ByteOffset), len(text))], "\n")
			err = fmt.Errorf("line %d: %w", line, syntax.Err)
		}
		return nil, fmt.Errorf("not JSON (%w)\nCheck the quotes, which a shell may remove", err)
	}
	return value, nil
}

// Unknown refuses a name that is none of known, and suggests the nearest.
func Unknown(kind, name string, known []string) error {
	if len(known) == 0 {
		return problem.Newf("unknown %s %.80q; there are none", kind, name)
	}
	guess := ""
	if nearest := problem.Nearest(name, known); nearest != nil {
		guess = fmt.Sprintf("; did you mean %q?", nearest[0])
	}
	return problem.Newf("unknown %s %.80q%s", kind, name, guess).Fixf("Choose from: %s", strings.Join(known, ", "))
}

// YesNo knows Vietnamese too, the language of a default node.
func YesNo(text string) (yes, ok bool) {
	switch strings.TrimRight(Fold(text), ".!") {
	case "yes", "y", "true", "1", "ok", "có":
		return true, true
	case "no", "n", "false", "0", "không":
		return false, true
	}
	return false, false
}

// Fold evens out case, spacing and the two ways to type an accent.
func Fold(text string) string {
	return norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(text), " ")))
}
