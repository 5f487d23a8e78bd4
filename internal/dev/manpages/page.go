package main

import (
	"fmt"
	"regexp"
	"strings"
)

// page is one command or help topic.
type page struct {
	words   []string
	summary string
	seeAlso []string
}

func (p page) name() string { return strings.Join(p.words, "-") }

var (
	heading = regexp.MustCompile(`^([A-Z][A-Za-z ]*):\n`)
	// item matches a flag or a command, and its description with any further lines.
	item = regexp.MustCompile(`(?m)^ {2,6}(-\S.*?|[a-z][a-z ]*?) {2,}(\S.*(?:\n {7,}.*)*)$|^  ([a-z]+) (\S.*)$`)
)

// roff lays out a command's help, whose blocks are paragraphs or indented lines under a heading.
func (p page) roff(help string) string {
	var synopsis, description, sections string
	for block := range strings.SplitSeq(strings.TrimSpace(help), "\n\n") {
		title, body := "", block
		if match := heading.FindStringSubmatch(block); match != nil {
			title = match[1]
			body = block[len(match[0]):]
		}
		switch {
		case title == "Usage":
			synopsis = ".SH SYNOPSIS\n" + verbatim(body)
		case title == "Examples" || title == "Aliases":
			sections += ".SH " + strings.ToUpper(title) + "\n" + verbatim(body)
		case title != "" && synopsis != "":
			sections += ".SH " + strings.ToUpper(title) + "\n" + list(body)
		case synopsis != "":
			sections += prose(block)
		case strings.HasPrefix(strings.TrimSpace(block), "--") && strings.HasPrefix(block, " "):
			description += list(block)
		default:
			description += prose(block)
		}
	}
	var links []string
	for _, name := range p.seeAlso {
		links = append(links, ".BR "+escape(name)+" (1)")
	}
	return fmt.Sprintf(".TH %s 1 \"\" clarkcant \"User Commands\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n%s.SH DESCRIPTION\n%s%s.SH SEE ALSO\n%s\n",
		escape(strings.ToUpper(p.name())), escape(p.name()), escape(p.summary), synopsis, description, sections, strings.Join(links, ",\n"))
}

// prose fills a paragraph, unless it has lines that are indented or aligned.
func prose(block string) string {
	if strings.Contains(block, "  ") {
		return ".PP\n" + verbatim(block)
	}
	return ".PP\n" + escape(block) + "\n"
}

func verbatim(lines string) string {
	return ".nf\n" + escape(strings.ReplaceAll(strings.TrimPrefix(lines, "  "), "\n  ", "\n")) + "\n.fi\n"
}

func list(lines string) (text string) {
	for _, match := range item.FindAllStringSubmatch(lines, -1) {
		text += ".TP\n\\fB" + escape(match[1]+match[3]) + "\\fR\n" + escape(strings.Join(strings.Fields(match[2]+match[4]), " ")) + "\n"
	}
	return text
}

// escape keeps text from being read as a request, and keeps dashes and quotes fit to paste.
func escape(text string) string {
	text = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`).Replace(text)
	return regexp.MustCompile(`(?m)^\.`).ReplaceAllString(text, `\&.`)
}
