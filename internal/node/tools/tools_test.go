package tools

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestTheActionSchemaListsTheNoticeActions(t *testing.T) {
	var schema struct {
		Properties struct{ Action struct{ Enum []string } }
	}
	tool, _ := Find(ActOnNotice)
	if err := json.Unmarshal(tool.InputSchema, &schema); err != nil || !slices.Equal(schema.Properties.Action.Enum, NoticeActions) {
		t.Errorf("got %v and %v", schema, err)
	}
}

func TestTextIsCountedInUTF16(t *testing.T) {
	if got := Length("a😀é"); got != 4 {
		t.Errorf("length %d", got)
	}
	start := strings.Repeat("a", 59)
	if got := TitleFor("\uFEFF " + start + "😀"); got != start {
		t.Errorf("title %q", got)
	}
}
