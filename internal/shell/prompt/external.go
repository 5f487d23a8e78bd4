package prompt

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"clarkcant/internal/shell/compose"
	"clarkcant/internal/shell/input"
)

// editOutside lets the user's own editor change the draft. If that fails, the draft stays as it was.
func (e *Editor) editOutside(pressed key) {
	e.view.erase()
	e.releaseTerminal()
	text, err := e.runEditor(e.draft.text())
	_ = e.takeTerminal() // if the terminal has gone, the keys end too
	if err != nil {
		e.draft.footer = err.Error()
		return
	}
	e.draft.replaceAll(text, pressed.at)
}

func (e *Editor) runEditor(text string) (string, error) {
	file, err := os.CreateTemp("", "clarkcant-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := cmp.Or(err, file.Close()); err != nil {
		return "", err
	}

	command := editorCommand()
	editor := exec.Command(command[0], append(command[1:], file.Name())...)
	editor.Stdin = e.in
	editor.Stdout = e.view.out
	editor.Stderr = e.view.out
	if err := editor.Run(); err != nil {
		return "", fmt.Errorf("the draft is unchanged, because %s failed: %w\nVISUAL or EDITOR names the editor", command[0], err)
	}

	saved, err := os.ReadFile(file.Name())
	if err != nil {
		return "", err
	}
	text, err = compose.Decode("the edited draft", saved)
	return strings.TrimSuffix(withLineFeeds(text), "\n"), err
}

// editorCommand returns the editor's program and its arguments, as in "code --wait".
func editorCommand() []string {
	for _, variable := range []string{"VISUAL", "EDITOR"} {
		if words := input.TypedPaths(os.Getenv(variable)); len(words) > 0 {
			return words
		}
	}
	if runtime.GOOS == "windows" {
		return []string{"notepad"}
	}
	return []string{"vi"}
}
