package assist

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/timeline"
	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rawjson"
)

// answerField is the one field of a form, except for several choices.
const answerField = "answer"

// formFor returns the parameters of elicitation/create for a question. The node
// speaks revision 2025-06-18, whose forms have no lists, so several choices are a checkbox each.
func formFor(question timeline.Block) rawjson.Object {
	field := func(jsonType, title string) rawjson.Object {
		return rawjson.Object{}.With("type", rawjson.Quote(jsonType)).With("title", rawjson.Quote(title))
	}
	message := "Clark asks: " + question.Prompt
	var fields rawjson.Object
	switch question.QuestionType {
	case timeline.Confirm:
		fields = fields.With(answerField, field("boolean", question.Prompt).JSON())
	case timeline.SingleChoice:
		var ids, labels []jsontext.Value
		for _, option := range question.Options {
			ids, labels = append(ids, rawjson.Quote(option.ID)), append(labels, rawjson.Quote(option.Label))
			if option.Description != "" {
				message += "\n" + option.Label + ": " + option.Description
			}
		}
		fields = fields.With(answerField, field("string", "Your choice").With("enum", rawjson.Array(ids)).With("enumNames", rawjson.Array(labels)).JSON())
	case timeline.MultiChoice:
		for _, option := range question.Options {
			checkbox := field("boolean", option.Label).With("default", rawjson.Bool(false))
			if option.Description != "" {
				checkbox = checkbox.With("description", rawjson.Quote(option.Description))
			}
			fields = fields.With(option.ID, checkbox.JSON())
		}
	default:
		fields = fields.With(answerField, field("string", "Your answer").With("minLength", rawjson.Int(1)).With("maxLength", rawjson.Int(tools.MaxAnswerText)).JSON())
	}
	schema := rawjson.Object{}.With("type", rawjson.Quote("object")).With("properties", fields.JSON())
	if question.QuestionType != timeline.MultiChoice {
		schema = schema.With("required", rawjson.Array([]jsontext.Value{rawjson.Quote(answerField)}))
	}
	return rawjson.Object{}.With("message", rawjson.Quote(message)).With("requestedSchema", schema.JSON())
}

// readForm returns the arguments of answer_question for a filled form, and the
// answer in words. It returns nil for a form that holds no answer.
func readForm(question timeline.Block, filled rawjson.Object) (arguments rawjson.Object, words string) {
	value := filled.Get(answerField)
	switch question.QuestionType {
	case timeline.Confirm:
		if words = map[jsontext.Kind]string{'t': "yes", 'f': "no"}[value.Kind()]; words != "" {
			arguments = arguments.With("confirmed", value)
		}
	case timeline.SingleChoice, timeline.MultiChoice:
		several := question.QuestionType == timeline.MultiChoice
		var ids []jsontext.Value
		var labels []string
		for _, option := range question.Options {
			if (several && filled.Get(option.ID).Kind() == 't') || (!several && rawjson.String(value) == option.ID) {
				ids, labels = append(ids, rawjson.Quote(option.ID)), append(labels, option.Label)
			}
		}
		if words = strings.Join(labels, ", "); len(ids) == 0 {
			words = "none of them"
		}
		if len(ids) > 0 || (several && question.AllowOther && filled != nil) {
			arguments = arguments.With("optionIds", rawjson.Array(ids))
		}
	default:
		if words = tools.Trim(rawjson.String(value)); words != "" {
			arguments = arguments.With("text", rawjson.Quote(words))
		}
	}
	return arguments, words
}
