package timeline

import (
	"cmp"
	"slices"
	"strings"

	"clarkcant/internal/node/fields"
	"clarkcant/internal/node/tools"
)

// details returns what the node sent of a block beyond the line that Text gives, uncut. An item may have several lines.
func (b Block) details() []string {
	if b.Raw == nil {
		return nil
	}
	block := fields.Read(fields.Block, b.Raw).Drop("type")
	if b.Type == Artifact {
		block.Drop(fields.ArtifactBytes...)
	}
	var items []string
	switch b.Type {
	case TextBlock:
		block.Take("content")
	case ToolActivity:
		items = toolDetails(block)
	case ApprovalCard:
		items = approvalDetails(block)
	case QuestionCard:
		items = questionDetails(block)
	case Reasoning:
		return nil
	case "surface", aboutMessage:
	case "widget-ref":
		block.Take("textAlternative")
	case Attachment:
		file := block.TakeObject("attachment", fields.Attachment)
		file.Take("filename")
		items = labelled(file.Rest())
	case "reference":
		reference := block.TakeObject("reference", fields.Unknown)
		reference.Take("label")
		items = labelled(reference.Rest())
	default:
		items = b.cardDetails(block)
	}
	items = append(items, labelled(block.Rest())...)
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

func toolDetails(block *fields.Object) []string {
	for _, name := range []string{"name", "label", "status"} {
		block.Take(name)
	}
	items := labelled(block.TakeObject("args", fields.Unknown).Rest())
	return append(items, withLabel("output", block.Take("result")))
}

// approvalDetails shows the payload, since the description names only the folder and not the command.
func approvalDetails(block *fields.Object) []string {
	for _, name := range []string{"approvalId", "operationDescription", "decision"} {
		block.Take(name)
	}
	payload := block.Take("payload")
	if operation := fields.Read(fields.Unknown, []byte(payload)).Rest(); len(operation) > 0 {
		return labelled(operation)
	}
	return []string{withLabel("payload", payload)}
}

func questionDetails(block *fields.Object) (items []string) {
	for _, name := range []string{"questionId", "status", "prompt"} {
		block.Take(name)
	}
	for _, option := range block.TakeObjects("options", fields.Row) {
		id := option.Take("id")
		option.Take("label")
		option.Take("description")
		items = append(items, withLabel(id, inline(option.Rest())))
	}
	return items
}

// cardDetails serves every other block, of a kind that we know or not.
func (b Block) cardDetails(block *fields.Object) []string {
	name, _ := b.caption()
	block.Take(name)
	items := []string{block.Take("purpose"), block.Take("detail")}
	for _, field := range block.TakeObjects("fields", fields.Row) {
		items = append(items, fieldLine(field))
	}
	rows := block.TakeObjects("rows", fields.Row)
	for _, row := range rows {
		items = append(items, rowLine(row))
	}
	if ifEmpty := block.Take("empty"); len(rows) == 0 {
		items = append(items, ifEmpty)
	}
	return items
}

// fieldLine words a card's labelled value, or a form's input.
func fieldLine(field *fields.Object) string {
	label := cmp.Or(field.Take("label"), "field")
	field.DropIf("kind", "text")
	field.DropIf("required", "false")
	marks := []string{field.Take("kind")}
	if field.Take("required") != "" {
		marks = append(marks, "required")
	}
	value := joinParts(", ", field.Take("value"), strings.Join(field.TakeStrings("options"), " | "))
	return joinParts("; ", joinParts(": ", label+inBrackets(joinParts(", ", marks...)), value), inline(field.Rest()))
}

// rowLine words a row of a command card.
func rowLine(row *fields.Object) string {
	mark := "- "
	if row.Take("current") == "true" {
		mark = "* "
	}
	badge := row.TakeObject("badge", fields.Row)
	label := row.Take("label") + inBrackets(joinParts("; ", badge.Take("text"), inline(badge.Rest())))
	return mark + tools.CollapseSpaces(joinParts("; ", joinParts(": ", label, row.Take("note")), inline(row.Rest())))
}

func labelled(rest []fields.Field) (items []string) {
	for _, field := range rest {
		items = append(items, withLabel(field.Name, field.Value))
	}
	return items
}

func inline(rest []fields.Field) string { return strings.Join(labelled(rest), "; ") }

// withLabel puts a value of several lines under its label. There is nothing for an empty value.
func withLabel(label, value string) string {
	value = strings.TrimRight(value, "\n")
	switch {
	case value == "":
		return ""
	case strings.Contains(value, "\n"):
		return label + ":" + indented(value)
	}
	return label + ": " + value
}

// indented starts each line of text on a new line, two spaces in.
func indented(text string) string { return "\n  " + strings.ReplaceAll(text, "\n", "\n  ") }

func joinParts(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
