package ui

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// inlineParser knows neither HTML nor link definitions, so both are shown as written and hide nothing.
var inlineParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewAutoLinkParser(), 3),
			util.Prioritized(emphasisParser{}, 4),
		),
	)
})

// opener matches a mark that later text may close. The star of *.go is not worth waiting for.
var opener = lazyRegexp(strings.Join([]string{
	"`",
	`(^|[^/*])\*([^\s.]|$)`,
	`(^|[^/_\pL\pN])_(\S|$)`,
	`~~(\S|$)`,
	`\[[^\]]*$|\]\(`,
}, "|"))

// inline is the Markdown within a line or a table's cell, as spans.
type inline struct {
	spans []span
	// unparsed is the text outside code, links and emphasis, with "!" in the place of each of those.
	unparsed string

	source []byte
	styles bool
}

func (s Screen) parseInline(markdown string, style Style) inline {
	if !strings.ContainsAny(markdown, "*_~`[<&\\") {
		return inline{spans: []span{{text: markdown, style: style}}}
	}
	markdown = EscapeControls(markdown) // goldmark would take some of them for spaces
	words := strings.TrimLeft(markdown, " \t")
	in := inline{spans: []span{{text: markdown[:len(markdown)-len(words)]}}, source: []byte(words), styles: s.colour}
	if paragraph := inlineParser().Parse(text.NewReader(in.source)).FirstChild(); paragraph != nil {
		in.addChildren(paragraph, style)
	}
	in.spans = append(in.spans, span{text: words[len(strings.TrimRight(words, " \t")):]})
	return in
}

// open reports whether more text could change how this is shown.
func (in *inline) open() bool { return in.unparsed != "" && opener().MatchString(in.unparsed) }

func (in *inline) addChildren(parent ast.Node, style Style) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		unparsed := "!"
		switch node := node.(type) {
		case *ast.Text:
			unparsed = string(node.Value(in.source))
			words := util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(node.Value(in.source))))
			in.spans = append(in.spans, span{text: string(words), style: style})
		case *ast.CodeSpan:
			in.addMark("`")
			in.spans = append(in.spans, span{text: in.textOf(node), style: style.and(Cyan), whole: true})
			in.addMark("`")
		case *ast.Emphasis:
			emphasis := emphases[node.Level]
			in.addMark(emphasis.mark)
			in.addChildren(node, style.and(emphasis.style))
			in.addMark(emphasis.mark)
		case *ast.AutoLink:
			in.spans = append(in.spans, span{text: string(node.Label(in.source)), style: style.and(underlined)})
		case *ast.Link:
			in.addLink(node, string(node.Destination), style)
		case *ast.Image:
			in.addLink(node, string(node.Destination), style)
		}
		in.unparsed += unparsed
	}
}

// addMark keeps a mark whose meaning would be lost without styles.
func (in *inline) addMark(mark string) {
	if !in.styles {
		in.spans = append(in.spans, span{text: mark})
	}
}

// addLink always shows the address, so that a link's text cannot pass for it.
func (in *inline) addLink(link ast.Node, address string, style Style) {
	target := span{text: address, style: style.and(underlined), whole: true}
	if !link.HasChildren() || (link.ChildCount() == 1 && in.textOf(link) == address) {
		in.spans = append(in.spans, target)
		return
	}
	in.addChildren(link, style)
	in.spans = append(in.spans, span{text: " (", style: style}, target, span{text: ")", style: style})
}

// textOf joins the text that is directly in a node.
func (in *inline) textOf(parent ast.Node) (joined string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if words, ok := node.(*ast.Text); ok {
			joined += string(words.Value(in.source))
		}
	}
	return joined
}

// struckLevel is our level of emphasis for ~~struck~~ text.
const struckLevel = 3

var emphases = [...]struct {
	style Style
	mark  string
}{1: {italic, "*"}, 2: {Bold, ""}, struckLevel: {struck, "~~"}}

// emphasisParser is goldmark's own, with two tildes as well. Its package of extensions
// has those, but would add half a millisecond to every launch.
type emphasisParser struct{ level int }

func (emphasisParser) Trigger() []byte                           { return []byte("*_~") }
func (emphasisParser) IsDelimiter(c byte) bool                   { return c == '*' || c == '_' || c == '~' }
func (emphasisParser) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (p emphasisParser) OnMatch(marks int) ast.Node              { return ast.NewEmphasis(max(p.level, marks)) }

func (p emphasisParser) Parse(_ ast.Node, block text.Reader, context parser.Context) ast.Node {
	line, segment := block.PeekLine()
	before, shortest := block.PrecendingCharacter(), 1
	if line[0] == '~' {
		p.level, shortest = struckLevel, 2
	}
	marks := parser.ScanDelimiter(line, before, shortest, p)
	if marks == nil {
		return nil
	}
	// In a path or an address, as in pkg/__init__.py or src/**/*.go, the marks are part of the name.
	marks.CanOpen = marks.CanOpen && before != '/'
	marks.Segment = segment.WithStop(segment.Start + marks.OriginalLength)
	block.Advance(marks.OriginalLength)
	context.PushDelimiter(marks)
	return marks
}
