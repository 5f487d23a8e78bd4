package clients

import (
	"strings"
	"testing"

	"clarkcant/internal/wire/problem"
)

func TestFindByTitle(t *testing.T) {
	for typed, want := range map[string]string{"LMStudio": "lm-studio", "VS Code": "vscode", "copilot-cli": "copilot", "claude_desktop": "claude-desktop"} {
		if client, _ := Find(typed); client.Name != want {
			t.Errorf("%s is %q", typed, client.Name)
		}
	}
}

func TestNearest(t *testing.T) {
	for typed, want := range map[string]string{
		"curser": "cursor", "cladue-desktop": "claude-desktop", "claude": "claude-desktop claude-code", "github-copilot": "copilot",
		"gemeni": "gemini", "zedd": "zed", "emacs": "", "": "", "9f86d081884c7d659a2feaa0c55ad015": "",
	} {
		if got := strings.Join(problem.Nearest(typed, Names(All())), " "); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
