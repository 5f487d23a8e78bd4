package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"clarkcant/internal/timeline"
	"clarkcant/internal/tools"
)

// Answer is the body that the node's answer route takes. One field is set.
type Answer struct {
	Text      string   `json:"text,omitzero"`
	Confirmed *bool    `json:"confirmed,omitzero"`
	OptionIDs []string `json:"optionIds,omitzero"`
}

// AnswerTo reads words as the answer that a question card needs.
func AnswerTo(question timeline.Block, words []string) (Answer, error) {
	text := tools.Trim(strings.Join(words, " "))
	if text == "" {
		return Answer{}, errors.New("the answer is empty")
	}
	switch question.QuestionType {
	case timeline.Confirm:
		yes, ok := readYesNo(text)
		if !ok {
			return Answer{}, fmt.Errorf("%.80q is neither yes nor no", text)
		}
		return Answer{Confirmed: &yes}, nil
	case timeline.SingleChoice:
		id, err := findOption(question.Options, text)
		return Answer{OptionIDs: []string{id}}, err
	case timeline.MultiChoice:
		ids, err := findOptions(question, words)
		return Answer{OptionIDs: ids}, err
	}
	return Answer{Text: text}, Fits("the answer", text, tools.MaxAnswerText)
}

// AnswerByNumber is AnswerTo for a question whose options were shown with their numbers in place of their ids.
func AnswerByNumber(question timeline.Block, line string) (Answer, error) {
	numbered := question.Numbered()
	answer, err := AnswerTo(numbered, []string{line})
	if err != nil {
		return Answer{}, err
	}
	for i, number := range answer.OptionIDs {
		answer.OptionIDs[i] = question.Options[slices.IndexFunc(numbered.Options, func(o timeline.Option) bool { return o.ID == number })].ID
	}
	return answer, nil
}

// readYesNo knows Vietnamese too, the language of a default node.
func readYesNo(text string) (yes, ok bool) {
	switch strings.TrimRight(fold(text), ".!") {
	case "yes", "y", "true", "1", "ok", "có":
		return true, true
	case "no", "n", "false", "0", "không":
		return false, true
	}
	return false, false
}

// fold evens out case, spacing and the two ways to type an accent.
func fold(text string) string {
	return norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(text), " ")))
}

// findOption takes an exact id, then an exact label, then either in any case.
func findOption(options []timeline.Option, text string) (string, error) {
	for _, matches := range []func(timeline.Option) bool{
		func(o timeline.Option) bool { return o.ID == text },
		func(o timeline.Option) bool { return o.Label == text },
		func(o timeline.Option) bool { return fold(o.ID) == fold(text) || fold(o.Label) == fold(text) },
	} {
		first := slices.IndexFunc(options, matches)
		if first < 0 {
			continue
		}
		if slices.ContainsFunc(options[first+1:], matches) {
			return "", fmt.Errorf("%q fits more than one option\nGive the option's id", text)
		}
		return options[first].ID, nil
	}
	labels := make([]string, len(options))
	for i, option := range options {
		labels[i] = option.Label
	}
	return "", Unknown("option", text, labels)
}

// findOptions reads several choices. Labels may hold spaces and commas themselves,
// so it tries the ways to divide the words, from the largest pieces down.
func findOptions(question timeline.Block, words []string) ([]string, error) {
	text := strings.Join(words, " ")
	var best []string
	var refusal error
	for _, pieces := range [][]string{{text}, words, strings.Split(text, ","), strings.Fields(text)} {
		ids, err := findEach(question.Options, pieces)
		if err == nil && len(ids) > 0 {
			return ids, nil
		}
		if refusal == nil || len(ids) > len(best) {
			best, refusal = ids, err
		}
	}
	if question.AllowOther && fold(text) == "none" {
		return []string{}, nil
	}
	return nil, refusal
}

// findEach returns the ids that it found, and why it missed a piece if it did.
func findEach(options []timeline.Option, pieces []string) (ids []string, refusal error) {
	for _, piece := range pieces {
		if piece = strings.TrimSpace(piece); piece == "" {
			continue
		}
		id, err := findOption(options, piece)
		if err != nil {
			refusal = err
		} else if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, refusal
}
