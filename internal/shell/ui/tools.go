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
	width := 0
	for _, tool := range listed {
		width = max(width, len(tool.Name))
	}
	for _, tool := range listed {
		out.Paintf(Cyan, "%-*s", width, OneLine(tool.Name))
		out.Printf("  %s\n", OneLine(cmp.Or(tool.Title, tool.Description)))
	}
}

// DescribeTool writes what a tool does, its arguments, and a command that calls it.
func DescribeTool(out Screen, tool tools.Tool, suggest Suggest) {
	out.Paintf(Bold, "%s", tool.Name)
	out.Printf("  %s\n\n%s\n\n", tool.Title, tool.Description)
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
		out.Paintf(Cyan, "  %s", argument.Name)
		out.Printf("  (%s)\n", strings.Join(traits, ", "))
		printDetail(out, "", argument.Description)
		printDetail(out, "one of: ", strings.Join(argument.Enum, ", "))
	}
	if len(arguments) == 0 {
		out.Printf("  It takes no arguments.\n")
	}
	out.Printf("\n%s\n", suggest(usage...))
}
