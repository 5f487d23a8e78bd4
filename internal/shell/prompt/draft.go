package prompt

import (
	"strings"
	"time"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// Completer is given the text before the cursor. It returns what is to stand there instead, and
// the choices if there are several. Where nothing can be completed, it reports false.
type Completer func(typed string) (completed string, choices []string, ok bool)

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
	area.Prompt, area.ShowLineNumbers, area.DynamicHeight, area.MaxWidth = "", false, true, 0
	area.SetStyles(textarea.Styles{})
	area.SetVirtualCursor(false)
	area.Focus()
	return &draft{area: area, complete: complete, pastes: pastes{}, history: history{edited: map[int]string{}}}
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

// line returns the cursor's line, in the two parts that it divides.
func (d *draft) line() (before, after string) {
	line := []rune(strings.Split(d.area.Value(), "\n")[d.area.Line()])
	return string(line[:d.area.Column()]), string(line[d.area.Column():])
}

// replaceBefore puts text in place of old, which stands before the cursor.
func (d *draft) replaceBefore(old, text string) {
	for start := d.area.Column() - len([]rune(old)); d.area.Column() > start; {
		d.update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	d.area.InsertString(text)
}

func (d *draft) press(k key) {
	d.begun, d.footer = d.begunBy(k.at), ""
	if k.pasted != "" {
		d.area.InsertString(d.pastes.fold(k.pasted))
		return
	}
	switch name := k.Keystroke(); name {
	case "ctrl+j", "shift+enter", "alt+enter", "ctrl+enter", "ctrl+o":
		d.area.InsertString("\n")
	case "tab":
		d.pressTab()
	case "ctrl+r":
		d.search = &search{from: d.history.at}
		d.footer = "search:"
	case "ctrl+y":
		d.area.InsertString(d.cut)
	case "ctrl+g", "ctrl+v": // the text area's selection and clipboard; the terminal has its own
	case "up", "ctrl+p":
		if d.area.Line() == 0 && d.area.LineInfo().RowOffset == 0 {
			d.recall(-1)
		} else {
			d.edit(k.KeyPressMsg)
		}
	case "down", "ctrl+n":
		if at := d.area.LineInfo(); d.area.Line() == d.area.LineCount()-1 && at.RowOffset == at.Height-1 {
			d.recall(+1)
		} else {
			d.edit(k.KeyPressMsg)
		}
	default:
		d.edit(k.KeyPressMsg)
	}
}

// edit gives a key to the text area. A paste's label moves and is deleted as one character.
func (d *draft) edit(k tea.KeyPressMsg) {
	k.Mod &^= tea.ModShift // which would select
	before, after := d.line()
	switch k.Keystroke() {
	case "backspace", "ctrl+h":
		if label := d.pastes.ending(before); label != "" {
			d.replaceBefore(label, "")
			return
		}
	case "delete", "ctrl+d":
		if label := d.pastes.starting(after); label != "" {
			d.area.SetCursorColumn(len([]rune(before + label)))
			d.replaceBefore(label, "")
			return
		}
	case "ctrl+t", "alt+u", "alt+l", "alt+c": // these change letters, and a changed label stands for nothing
		if strings.Contains(before+after, labelSpace) {
			return
		}
	}
	d.update(k)
	nowBefore, nowAfter := d.line()
	switch k.Keystroke() {
	case "ctrl+u", "ctrl+w", "ctrl+k":
		d.cut = strings.TrimPrefix(before, nowBefore) + strings.TrimPrefix(after, nowAfter)
	}
	if start, end, inside := d.pastes.around(nowBefore, nowAfter); inside && len(nowBefore) < len(before) {
		d.area.SetCursorColumn(start)
	} else if inside {
		d.area.SetCursorColumn(end)
	}
}

// pressTab opens the paste before the cursor, completes, or else types a tab.
func (d *draft) pressTab() {
	before, _ := d.line()
	if label := d.pastes.ending(before); label != "" {
		if text := d.pastes[label]; editable(text, maxOpenLines, maxOpenLength) {
			d.replaceBefore(label, strings.ReplaceAll(text, "\t", tab))
		} else {
			d.footer = "this paste cannot be edited here; it is sent as it is"
		}
		return
	}
	completed, choices, ok := d.complete(d.pastes.unfold(before))
	if !ok || d.area.Line() > 0 {
		d.area.InsertString(tab)
		return
	}
	d.replaceBefore(before, d.pastes.fold(completed))
	d.footer = strings.Join(choices, "  ")
}
