// Package input turns what people type on a command line into what the node
// takes: the answer to a question, a length of time, the end of a snooze.
package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
)

// AnswerTo reads words as the answer that a question card needs.
func AnswerTo(question timeline.Block, words []string) (timeline.Answer, error) {
	text := tools.Trim(strings.Join(words, " "))
	if text == "" {
		return timeline.Answer{}, errors.New("the answer is empty")
	}
	switch question.QuestionType {
	case timeline.Confirm:
		yes, ok := schema.YesNo(text)
		if !ok {
			return timeline.Answer{}, fmt.Errorf("%.80q is neither yes nor no", text)
		}
		return timeline.Answer{Confirmed: &yes}, nil
	case timeline.SingleChoice:
		id, err := findOption(question.Options, text)
		return timeline.Answer{OptionIDs: []string{id}}, err
	case timeline.MultiChoice:
		ids, err := findOptions(question, words)
		return timeline.Answer{OptionIDs: ids}, err
	}
	return timeline.Answer{Text: text}, schema.Fits("the answer", text, tools.MaxAnswerText)
}

// AnswerByNumber is AnswerTo for a question whose options were shown with their numbers in place of their ids.
func AnswerByNumber(question timeline.Block, line string) (timeline.Answer, error) {
	numbered := question.Numbered()
	answer, err := AnswerTo(numbered, []string{line})
	if err != nil {
		return timeline.Answer{}, err
	}
	for i, number := range answer.OptionIDs {
		place := slices.IndexFunc(numbered.Options, func(o timeline.Option) bool { return o.ID == number })
		answer.OptionIDs[i] = question.Options[place].ID
	}
	return answer, nil
}

// findOption takes an exact id, then an exact label, then either in any case.
func findOption(options []timeline.Option, text string) (string, error) {
	for _, matches := range []func(timeline.Option) bool{
		func(o timeline.Option) bool { return o.ID == text },
		func(o timeline.Option) bool { return o.Label == text },
		func(o timeline.Option) bool {
			return schema.Fold(o.ID) == schema.Fold(text) || schema.Fold(o.Label) == schema.Fold(text)
		},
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
	return "", schema.Unknown("option", text, labels)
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
			best = ids
			refusal = err
		}
	}
	if question.AllowOther && schema.Fold(text) == "none" {
		return []string{}, nil
	}
	return nil, refusal
}

// findEach returns the ids that it found, and why it missed a piece if it did.
func findEach(options []timeline.Option, pieces []string) (ids []string, refusal error) {
	for _, piece := range pieces {
		piece = strings.TrimSpace(piece)
		if piece == "" {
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
