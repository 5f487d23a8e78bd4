package prompt

import (
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// Completer is given the text before the cursor. It returns what is to stand there instead, and
// the choices if there are several. Where nothing can be completed, it reports false.
type Completer func(typed string) (completed string, choices []string, ok bool)

var (
	newLineKeys        = []string{"ctrl+j", "shift+enter", "alt+enter", "ctrl+enter", "ctrl+o"}
	cuttingKeys        = []string{"ctrl+u", "ctrl+w", "ctrl+k"}
	letterChangingKeys = []string{"ctrl+t", "alt+u", "alt+l", "alt+c"}
)

// draft is the message that is being written. It does no I/O.
type draft struct {
	area     textarea.Model
	begun    time.Time
	pastes   pastes
	history  history
	search   *search // set during Ctrl-R
	complete Completer
	cut      string // what Ctrl-Y puts back
	footer   string // shown below, until the next key
}

func newDraft(complete Completer) *draft {
	area := textarea.New()
	area.Prompt = ""
	area.ShowLineNumbers = false
	area.DynamicHeight = true
	area.MaxWidth = 0
	area.SetStyles(textarea.Styles{})
	area.SetVirtualCursor(false)
	area.Focus()
	return &draft{area: area, complete: complete, pastes: pastes{}, history: history{edited: []string{""}}}
}

func (d *draft) empty() bool { return d.area.Value() == "" }

// text returns the message as it is to be sent.
func (d *draft) text() string { return d.pastes.unfold(d.area.Value()) }

// begunBy returns when the draft was begun, which is now if it is still empty.
func (d *draft) begunBy(now time.Time) time.Time {
	if d.empty() {
		return now
	}
	return d.begun
}

// clear moves the draft to the history.
func (d *draft) clear() {
	d.history.add(d.area.Value())
	d.area.Reset()
	d.footer = ""
}

// replaceAll makes text the draft. If there was none, it counts as begun at that time.
func (d *draft) replaceAll(text string, at time.Time) {
	d.begun = d.begunBy(at)
	d.footer = ""
	d.area.SetValue(d.pastes.fold(text))
}

// rows wraps the draft, and scrolls it to the cursor if it is taller than height.
func (d *draft) rows(width, height int) []string {
	d.area.MaxHeight = height
	d.area.SetWidth(max(width, 2))
	d.update(nil)
	rows := strings.Split(standIns.Replace(ansi.Strip(d.area.View())), "\n")
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return rows
}

func (d *draft) update(message tea.Msg) { d.area, _ = d.area.Update(message) }

// line returns the cursor's line, and its column there.
func (d *draft) line() (line []rune, column int) {
	return []rune(strings.Split(d.area.Value(), "\n")[d.area.Line()]), d.area.Column()
}

// replace puts text between two columns of the cursor's line.
func (d *draft) replace(start, end int, text string) {
	d.area.SetCursorColumn(end)
	for d.area.Column() > start {
		d.update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	d.area.InsertString(text)
}

func (d *draft) press(k key) {
	d.begun = d.begunBy(k.at)
	d.footer = ""
	row := d.area.LineInfo()
	onFirstRow := d.area.Line() == 0 && row.RowOffset == 0
	onLastRow := d.area.Line() == d.area.LineCount()-1 && row.RowOffset == row.Height-1
	switch name := k.Keystroke(); {
	case k.pasted != "":
		d.area.InsertString(d.pastes.fold(k.pasted))
	case slices.Contains(newLineKeys, name):
		d.area.InsertString("\n")
	case name == "tab":
		d.pressTab()
	case name == "ctrl+r":
		d.search = &search{from: d.history.at}
		d.footer = "search:"
	case name == "ctrl+y":
		d.area.InsertString(d.cut)
	case name == "ctrl+v": // the text area's clipboard; the terminal has its own
	case (name == "up" || name == "ctrl+p") && onFirstRow:
		d.show(d.history.at - 1)
	case (name == "down" || name == "ctrl+n") && onLastRow:
		d.show(d.history.at + 1)
	default:
		d.edit(k.KeyPressMsg)
	}
}

// edit gives a key to the text area. A paste's label moves and is deleted as one character.
func (d *draft) edit(k tea.KeyPressMsg) {
	k.Mod &^= tea.ModShift // which would select
	line, column := d.line()
	name := k.Keystroke()
	if offset, deletes := deletedAt[name]; deletes {
		if start, end, found := d.pastes.at(line, column+offset); found {
			d.replace(start, end, "")
			return
		}
	}
	// A label whose letters were changed would stand for nothing.
	if slices.Contains(letterChangingKeys, name) && strings.Contains(string(line), labelSpace) {
		return
	}
	d.update(k)
	nowLine, nowColumn := d.line()
	gone := len(line) - len(nowLine)
	if gone > 0 && slices.Contains(cuttingKeys, name) {
		d.cut = string(line[nowColumn:][:gone])
	}
	d.leaveLabel(nowColumn < column)
}

// leaveLabel moves a cursor that has entered a paste's label on to its other end.
func (d *draft) leaveLabel(movedLeft bool) {
	line, column := d.line()
	start, end, found := d.pastes.at(line, column)
	switch {
	case !found:
	case movedLeft:
		d.area.SetCursorColumn(start)
	case column > start:
		d.area.SetCursorColumn(end)
	}
}

// deletedAt is where the character that a key deletes stands, counted from the cursor.
var deletedAt = map[string]int{"backspace": -1, "ctrl+h": -1, "delete": 0, "ctrl+d": 0}

// pressTab opens the paste before the cursor, completes, or else types a tab.
func (d *draft) pressTab() {
	line, column := d.line()
	if start, end, found := d.pastes.at(line, column-1); found {
		if text := d.pastes[string(line[start:end])]; editable(text, maxOpenLines, maxOpenLength) {
			d.replace(start, end, strings.ReplaceAll(text, "\t", tab))
		} else {
			d.footer = "this paste cannot be edited here; it is sent as it is"
		}
		return
	}
	completed, choices, ok := d.complete(d.pastes.unfold(string(line[:column])))
	if !ok || d.area.Line() > 0 {
		d.area.InsertString(tab)
		return
	}
	d.replace(0, column, d.pastes.fold(completed))
	d.footer = strings.Join(choices, "  ")
}
