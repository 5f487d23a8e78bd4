package bridge

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/tools"
	"clarkcant/internal/wire/rpc"
)

// Filter decides which tools a client sees and may call. The zero value allows all.
type Filter struct {
	ReadOnly bool
	Allow    []string // if any, only these
	Deny     []string
}

// closedWith maps a tool to a broader one. Denying the broader tool denies both.
var closedWith = map[string]string{
	tools.SearchConversations: tools.ReadConversation,
	tools.StopWork:            tools.StopAllWork,
}

func (f Filter) active() bool { return f.ReadOnly || len(f.Allow) > 0 || len(f.Deny) > 0 }

// Allows reports whether the named tool is open.
func (f Filter) Allows(tool string) bool {
	switch {
	case !f.active():
		return true
	case tool == "":
		// A name that is not a string could still be read as one by JavaScript.
		return false
	case tool == tools.WaitForReply && (f.Allows(tools.AskClark) || f.Allows(tools.AnswerQuestion)):
		return true
	case closedWith[tool] != "" && slices.Contains(f.Deny, closedWith[tool]):
		return false
	case slices.Contains(f.Deny, tool):
		return false
	case f.ReadOnly && tools.EffectOf(tool) != tools.Reads:
		return false
	}
	return len(f.Allow) == 0 || slices.Contains(f.Allow, tool)
}

func (f Filter) applyToList(answer []byte) []byte {
	if !f.active() {
		return answer
	}
	return rpc.EditTools(answer, func(listed []jsontext.Value, _ bool) []jsontext.Value {
		return slices.DeleteFunc(listed, func(tool jsontext.Value) bool {
			return !f.Allows(rpc.ToolName(tool))
		})
	})
}
