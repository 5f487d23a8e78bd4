package configfile

import "strings"

// Items is a list of objects.
type Items []Object

func (l Items) inline(pair func(Field) string) string {
	return "[" + join(l, func(o Object) string { return o.inline(pair) }, ", ") + "]"
}

// WriteYAML returns object as YAML. Its names must need no quotes. Its other
// values are written as JSON, which YAML reads.
func WriteYAML(object Object) []byte {
	return []byte(strings.Join(yamlLines(object), "\n") + "\n")
}

func yamlLines(object Object) (lines []string) {
	addBlock := func(block Object, first, others string) {
		for _, line := range yamlLines(block) {
			lines = append(lines, first+line)
			first = others
		}
	}
	for _, field := range object {
		switch value := field.Value.(type) {
		case Object:
			lines = append(lines, field.Name+":")
			addBlock(value, "  ", "  ")
		case Items:
			lines = append(lines, field.Name+":")
			for _, item := range value {
				addBlock(item, "  - ", "    ")
			}
		default:
			lines = append(lines, field.Name+": "+Inline(value))
		}
	}
	return lines
}
