package assist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
)

// answerField is the one field of a form, except for several choices.
const answerField = "answer"

// noOrYes are the choices of a question that asks for agreement. A client may select
// the first, or a boolean's True, and then a stray Enter would agree.
var noOrYes = []timeline.Option{{ID: "no", Label: "No"}, {ID: "yes", Label: "Yes"}}

// formFor returns the parameters of elicitation/create for a question. The node
// speaks revision 2025-06-18, whose forms have no lists, so several choices are a checkbox each.
func formFor(question timeline.Block) rawjson.Object {
	message := "Clark asks: " + question.Prompt
	var fields rawjson.Object
	switch question.QuestionType {
	case timeline.Confirm:
		fields = fields.With(answerField, choiceField(noOrYes).JSON())
	case timeline.SingleChoice:
		for _, option := range question.Options {
			if option.Description != "" {
				message += "\n" + option.Label + ": " + option.Description
			}
		}
		fields = fields.With(answerField, choiceField(question.Options).JSON())
	case timeline.MultiChoice:
		for i, option := range question.Options {
			checkbox := formField("boolean", option.Label).With("default", rawjson.Bool(false))
			if option.Description != "" {
				checkbox = checkbox.With("description", rawjson.Quote(option.Description))
			}
			fields = fields.With(checkboxName(i), checkbox.JSON())
		}
	default:
		fields = fields.With(answerField, formField("string", "Your answer").With("minLength", rawjson.Int(1)).With("maxLength", rawjson.Int(tools.MaxAnswerText)).JSON())
	}
	schema := rawjson.Object{}.With("type", rawjson.Quote("object")).With("properties", fields.JSON())
	if question.QuestionType != timeline.MultiChoice {
		schema = schema.With("required", rawjson.Array([]jsontext.Value{rawjson.Quote(answerField)}))
	}
	return rawjson.Object{}.With("message", rawjson.Quote(message)).With("requestedSchema", schema.JSON())
}

func formField(jsonType, title string) rawjson.Object {
	return rawjson.Object{}.With("type", rawjson.Quote(jsonType)).With("title", rawjson.Quote(title))
}

func choiceField(options []timeline.Option) rawjson.Object {
	var ids, labels []jsontext.Value
	for _, option := range options {
		ids = append(ids, rawjson.Quote(option.ID))
		labels = append(labels, rawjson.Quote(option.Label))
	}
	return formField("string", "Your answer").With("enum", rawjson.Array(ids)).With("enumNames", rawjson.Array(labels))
}

// checkboxName goes by position, because Codex sorts a form's fields by name.
func checkboxName(index int) string { return fmt.Sprintf("option%02d", index+1) }

// readForm returns the arguments of answer_question for a filled form, and the
// answer in words. It returns nil for a form that holds no answer.
func readForm(question timeline.Block, filled rawjson.Object) (arguments rawjson.Object, words string) {
	answer := rawjson.String(filled.Get(answerField))
	switch question.QuestionType {
	case timeline.Confirm:
		if answer == "yes" || answer == "no" {
			return arguments.With("confirmed", rawjson.Bool(answer == "yes")), answer
		}
	case timeline.SingleChoice:
		if i := slices.IndexFunc(question.Options, func(option timeline.Option) bool { return option.ID == answer }); i >= 0 {
			return choices(question.Options[i])
		}
	case timeline.MultiChoice:
		var ticked []timeline.Option
		for i, option := range question.Options {
			if filled.Get(checkboxName(i)).Kind() == 't' {
				ticked = append(ticked, option)
			}
		}
		if len(ticked) > 0 || (question.AllowOther && filled != nil) {
			return choices(ticked...)
		}
	default:
		if text := tools.Trim(answer); text != "" {
			return arguments.With("text", rawjson.Quote(text)), text
		}
	}
	return nil, ""
}

// choices is readForm for the chosen options.
func choices(chosen ...timeline.Option) (arguments rawjson.Object, words string) {
	var ids []jsontext.Value
	var labels []string
	for _, option := range chosen {
		ids = append(ids, rawjson.Quote(option.ID))
		labels = append(labels, option.Label)
	}
	return arguments.With("optionIds", rawjson.Array(ids)), cmp.Or(strings.Join(labels, ", "), "none of them")
}
