package ui

import (
	"cmp"
	"fmt"
	"strings"

	"clarkcant/internal/node/schema"
	"clarkcant/internal/node/tools"
)

// PrintTools writes a line for each tool: its name and its title.
func PrintTools(out Screen, listed []tools.Tool) {
	var rows [][]string
	for _, tool := range listed {
		rows = append(rows, []string{tool.Name, cmp.Or(tool.Title, tool.Description)})
	}
	PrintAligned(out, []Column{{Style: Cyan}, {}}, rows)
}

// DescribeTool writes what a tool does, its arguments, and a command that calls it.
func DescribeTool(out Screen, tool tools.Tool, suggest Suggest) {
	out.printLine("", span{text: tool.Name, style: Bold}, span{text: "  " + tool.Title})
	out.Notef(Plain, "\n%s\n", tool.Description)
	arguments := schema.Read(tool.InputSchema).Arguments
	usage := []string{"call", tool.Name}
	for _, argument := range arguments {
		traits := []string{cmp.Or(argument.Type, "JSON")}
		if argument.Items.Type != "" {
			traits[0] += " of " + argument.Items.Type
		}
		if argument.MaxLength > 0 {
			traits = append(traits, fmt.Sprintf("up to %d characters", argument.MaxLength))
		}
		if argument.Required {
			traits = append(traits, "required")
			usage = append(usage, argument.Name+"=...")
		}
		out.printLine("      ", span{text: "  " + argument.Name, style: Cyan}, span{text: "  (" + strings.Join(traits, ", ") + ")"})
		printDetail(out, "", argument.Description)
		printDetail(out, "one of: ", strings.Join(argument.Enum, ", "))
	}
	if len(arguments) == 0 {
		out.Printf("  It takes no arguments.\n")
	}
	out.Printf("\n%s\n", suggest(usage...))
}
